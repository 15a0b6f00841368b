import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { describe, expect, inject, test } from 'vitest';
import { findGitea } from '../support/gitea.ts';
import { homeWithEngine, ROOT } from '../support/home.ts';
import { screenshot } from '../support/notes.ts';
import { failingProject, teammateOf, VERIFY } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { sharedGitea, useHost } from '../support/trackers.ts';

const gitea = await findGitea();
/** Each kill costs seconds of processor time. `npm test` kills only around the push and the pull request. */
const EVERY_PHASE = inject('killInEveryPhase');

/** `npm ci` installs it from an archive in the repository, so that no registry is asked. */
function dependOnIpaddr(home, scripts) {
  mkdirSync(join(home.cwd, 'vendor'));
  const file = 'vendor/ipaddr.tgz';
  create({ sync: true, gzip: true, file: join(home.cwd, file), cwd: join(ROOT, 'node_modules') }, [
    'ipaddr.js',
  ]);
  const dependencies = { 'ipaddr.js': `file:${file}` };
  const packages = {
    '': { dependencies },
    'node_modules/ipaddr.js': { version: '2.5.0', resolved: `file:${file}` },
  };
  home.write('package.json', JSON.stringify({ dependencies, scripts }));
  home.write('package-lock.json', JSON.stringify({ lockfileVersion: 3, packages }));
  home.write('.npmrc', 'offline=true\naudit=false\nupdate-notifier=false\n');
}

describe.skipIf(!gitea)('on a real Gitea', () => {
  const newRepository = useHost(sharedGitea);

  test('one issue goes through a failed verification, a moved base, a review and a conflict to its merge, with the worker killed on the way', {
    timeout: EVERY_PHASE ? 900_000 : 400_000,
  }, async () => {
    const { host, path, proxy, target, settings, as } = await newRepository();
    const token = await host.newToken('owner', ['write:issue', 'write:repository']);
    const home = homeWithEngine({ GITEA_TOKEN: token });
    const kills = scratch();
    const killOnce = (phase) =>
      `if mkdir ${kills}/${phase} && ${Boolean(EVERY_PHASE)}; then kill -9 $(node -p "require('${home.root}/engine/state.json').worker.pid"); fi`;
    // The base fails the check before the kill, so that the kill comes while the change is verified.
    const verify = `node -e 'require("ipaddr.js")' && ${VERIFY} && ${killOnce('verifying')}`;
    dependOnIpaddr(home, { postinstall: killOnce('setting-up') });
    home.write('oncely.json', JSON.stringify({ agent: 'scripted', reviewer: 'scripted', verify }));
    const { git, agents, noted } = failingProject(home, `KILL=${EVERY_PHASE ? 1 : ''}`);
    home.configure({
      ...settings(),
      agents,
      work: {
        lookEvery: '1s',
        sandbox: !EVERY_PHASE && { write: [kills], read: [join(ROOT, 'test/support')] },
      },
    });

    // Before the push, whose effects Gitea records later: an edit meanwhile could write an older state back.
    await as('owner', 'PATCH', '', { private: true });
    const remoteAt = (url) => `${url.replace('//', `//owner:${token}@`)}/${path}.git`;
    git('push', remoteAt(host.url), 'main');
    git('remote', 'add', 'origin', remoteAt(proxy.url));
    const teammatePushes = teammateOf(remoteAt(host.url));
    const shot = screenshot();
    const attach = ['--attach', home.write('shot.png', shot)];
    await home.json(['file', '--text', '2 + 3 is not 5', ...attach, '--to', target, '--yes']);

    const killAt = (phase, pattern) => {
      const others = proxy.fault;
      proxy.fault = async (request) => {
        if (
          pattern.test(`${request.method} ${request.path}`) &&
          mkdirSync(join(kills, phase), { recursive: true })
        )
          await home.kill('worker');
        return others(request);
      };
    };
    killAt('updating', /^POST .*git-upload-pack/);
    killAt('finishing', /^POST .*pulls$/);
    proxy.failNext(/POST .*comments/, 'drop');
    const oncely = await home.sdk();
    const commentsOn = async (number) =>
      (await as('owner', 'GET', `/issues/${number}/comments`)).map(({ body }) => body);
    let pushed;
    async function awaitsMerge(count) {
      // A follow-up is counted a moment before the work leaves `scheduled`, so only a new commit shows that it is over.
      const isThere = ({ state, followUps, commit }) =>
        state === 'failed' || (state === 'scheduled' && followUps === count && commit !== pushed);
      await expect.poll(() => oncely.show('fix'), { timeout: 200_000, interval: 300 }).toSatisfy(isThere);
      const { error, commit } = await oncely.show('fix');
      expect(error).toBe(undefined);
      pushed = commit;
    }

    await oncely.trust();
    const waiting = await home.json(['work', '1', '--to', target, '--until-merged', '--id', 'fix']);
    expect([waiting.status, waiting.value.setup]).toEqual([
      3,
      { command: 'npm ci', guessed: true, passed: true },
    ]);
    await expect.poll(() => commentsOn(1), { interval: 300 }).toHaveLength(2);
    if (EVERY_PHASE) await home.kill('keeper', 'server', 'worker');
    const moved = teammatePushes('main', { README: 'It adds.\n' });
    await as('teammate', 'POST', '/issues/1/comments', { body: '/oncely choose 1' });
    await oncely.up();
    await awaitsMerge(undefined);
    const opened = await oncely.show('fix');
    expect(git('merge-base', moved, opened.commit)).toBe(moved);
    expect(opened.verification).toMatchObject({ passed: true, rounds: 2, command: 'fix-verify-3' });

    if (EVERY_PHASE) await home.kill('worker');
    await as('teammate', 'POST', '/pulls/2/reviews', {
      event: 'REQUEST_CHANGES',
      body: 'Nearly.',
      comments: [{ path: 'add.sh', new_position: 1, body: 'Please add a changelog.' }],
    });
    await awaitsMerge(1);
    teammatePushes('main', { 'add.sh': '# Sums.\necho $(($1 - $2 ))\n' });
    await awaitsMerge(2);
    // Gitea refuses until it has checked the new commit.
    const merge = () => as('teammate', 'POST', '/pulls/2/merge', { Do: 'merge', force_merge: true });
    await expect.poll(merge, { interval: 500 }).toBeUndefined();
    const work = await oncely.wait('fix');

    expect(work).toMatchObject({ state: 'done', merged: true, plan: 'Change the sign.', warnings: [] });
    expect(readdirSync(kills).sort()).toEqual(['finishing', 'setting-up', 'updating', 'verifying']);
    expect(noted('runs-1').trim().split('\n').join(' ')).toBe(
      'diagnose plan implement implement review implement review implement',
    );
    expect(noted('attached-1', null)).toEqual(shot);
    expect([existsSync(work.worktree), git('branch', '--list', work.branch)]).toEqual([false, '']);
    expect(
      git('log', '--first-parent', '--reverse', '--format=%s', `main..${work.commit}`).split('\n'),
    ).toEqual([
      'Resolve #1: 2 + 3 is not 5',
      'Fix the failing check for #1',
      'Merge main into oncely/issue-1',
      'Add a changelog',
      'Merge main into oncely/issue-1',
    ]);
    expect(await oncely.diff('fix')).toMatch(
      /^diff --git a\/CHANGELOG(?:(?!diff).)*diff --git a\/add.sh(?:(?!diff).)*$/s,
    );

    expect(await as('owner', 'GET', '/pulls?state=all')).toMatchObject([
      {
        merged: true,
        head: { sha: work.commit },
        body: expect.stringMatching(
          /^<!--.*?-->\n## Verdict: proven.*fails on the base.*passes on a clean checkout.*no objection.*- `CHANGELOG`.*\nCloses #1.*## Diagnosis.*subtracts.*## Plan/s,
        ),
      },
    ]);
    expect(await commentsOn(2)).toEqual([expect.stringContaining('There is one now.')]);
    const comments = await commentsOn(1);
    expect(comments).toEqual([
      expect.stringMatching(/^## Diagnosis\n\nIt subtracts/),
      expect.stringContaining('Change the sign.'),
      '/oncely choose 1',
      expect.stringContaining(`(${work.pullRequest.url})`),
    ]);
    expect(comments[3]).toContain('- Verdict: **proven**');
    expect(comments[0]).not.toContain(' @teammate');
    const issue = await as('owner', 'GET', '/issues/1');
    expect([issue.state, issue.body.match(/Phase: .*/g)]).toEqual(['closed', ['Phase: done']]);
  });
});
