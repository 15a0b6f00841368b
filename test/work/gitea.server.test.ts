import { describe, expect, test } from 'vitest';
import { findGitea } from '../support/gitea.ts';
import { homeWithEngine } from '../support/home.ts';
import { screenshot } from '../support/notes.ts';
import { failingProject, VERIFY } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { sharedGitea, useHost } from '../support/trackers.ts';

const gitea = await findGitea();

describe.skipIf(!gitea)('on a real Gitea', () => {
  const newRepository = useHost(sharedGitea);

  test('a failing test gets fixed from issue to pull request, with the worker killed in every phase', {
    timeout: 300_000,
  }, async () => {
    const { host, path, proxy, target, settings, as } = await newRepository();
    const token = await host.newToken('owner', ['all']);
    const home = homeWithEngine({ GITEA_TOKEN: token });
    const { git, agents, noted } = failingProject(home, 'KILL=1');
    home.configure({ ...settings(), agents });
    // Before the push, whose effects Gitea records later: an edit meanwhile could write an older state back.
    await as('owner', 'PATCH', '', { private: true });
    git('remote', 'add', 'origin', `${host.url.replace('//', `//owner:${token}@`)}/${path}.git`);
    git('push', '--quiet', 'origin', 'main');
    const shot = screenshot();
    await home.json([
      'file',
      '--text',
      '2 + 3 is not 5',
      '--attach',
      home.write('shot.png', shot),
      '--to',
      target,
      '--yes',
    ]);
    proxy.failNext(/POST .*comments/, 'drop');
    proxy.failNext(/POST .*pulls/, 502);

    const verify = `mkdir ${scratch()}/killed && kill -9 $(node -p "require('${home.root}/engine/state.json').worker.pid"); ${VERIFY}`;
    const waiting = await home.json([
      'work',
      '1',
      '--agent',
      'scripted',
      '--verify',
      verify,
      '--to',
      target,
      '--pull-request',
      '--close',
      '--id',
      'fix',
    ]);
    expect([waiting.status, waiting.value.proposal.plans.length]).toEqual([3, 1]);
    expect((await as('owner', 'GET', '/issues/1')).body).toContain('Phase: waiting for a plan');
    await home.json(['review', 'fix', '--approve', '--detach']);
    await home.kill('keeper', 'server', 'worker');
    const { value: work, status } = await home.json(['wait', 'fix']);

    expect([status, work.state, work.plan, work.verification.rounds]).toEqual([
      0,
      'done',
      'Change the sign.',
      2,
    ]);
    expect(noted('runs-1')).toBe('diagnose\nplan\nimplement\nimplement\n');
    expect(noted('attached-1', null)).toEqual(shot);
    expect(git('diff', '--name-only', 'main', work.commit)).toBe('add.sh');
    expect(await as('owner', 'GET', '/pulls?state=all')).toMatchObject([
      { html_url: work.pullRequest.url, head: { sha: work.commit } },
    ]);
    const comments = (await as('owner', 'GET', '/issues/1/comments')).map(({ body }) => body);
    expect(comments).toEqual([
      expect.stringMatching(/^## Diagnosis\n\nIt subtracts/),
      expect.stringContaining(work.commit),
    ]);
    expect(comments[0]).not.toContain(' @teammate');
    const issue = await as('owner', 'GET', '/issues/1');
    expect([issue.state, issue.body.match(/Phase: .*/g)]).toEqual(['closed', ['Phase: done']]);
  });
});
