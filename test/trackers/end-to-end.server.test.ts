/** `oncely file` against hosted trackers: the real command, engine and worker. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { findGitea } from '../support/gitea.ts';
import { startGitHub } from '../support/github-stand-in.ts';
import { auditLines, testHome } from '../support/home.ts';
import { PNG } from '../support/notes.ts';
import { sharedGitea, useHost } from '../support/trackers.ts';

const gitea = await findGitea();
const home = testHome();
const notes = (...titles) => titles.map((title) => `## ${title}\n\nAbout ${title}.\n`).join('\n');

/** A new repository, with the command as one user runs it. */
async function use(newRepository, options) {
  const repository = await newRepository();
  home.configure(repository.settings(options));
  const oncely = (args, { login = 'owner', from = home } = {}) => {
    const token = repository.host.tokens[login];
    return from.json(args, { env: { GITEA_TOKEN: token, GH_TOKEN: token } });
  };
  const file = (args, user) => oncely(['file', ...args, '--to', repository.target], user);
  return { ...repository, oncely, file, tracker: (await repository.home()).tracker };
}

describe.skipIf(!gitea)('Gitea', () => {
  const newRepository = useHost(sharedGitea);

  test("the run's own token is not published, even after --approve", async () => {
    const { host, file, oncely, tracker } = await use(newRepository);
    // The pasted token stays in this home's store as the finding's text, so no other test may use that home.
    const user = { from: testHome() };
    const { status, value } = await file(['--text', `It rejects ${host.tokens.owner} today.`, '--yes'], user);
    expect([status, value.findings[0].secret]).toEqual([3, 'a token that oncely holds']);
    const { findings } = (await oncely(['review', value.id, '--approve'], user)).value;
    expect(findings).toMatchObject([{ outcome: 'failed', error: { code: 'not_allowed' } }]);
    expect(await tracker.list({})).toEqual([]);
  });

  test(
    '100 findings with attachments are 100 open issues, whatever the network and the worker do',
    { tags: 'crash' },
    async () => {
      const { proxy, file, oncely, tracker, as, host } = await use(newRepository, { deadlineMs: 2000 });
      const sections = Array.from({ length: 100 }, (_, n) => {
        home.write(`shot-${n}.png`, Buffer.concat([PNG, Buffer.from(String(n))]));
        // The last few go on in a comment.
        const log = n >= 96 ? 'A line of the log.\n'.repeat(2500) : '';
        return `## Fault ${n}\n\nType: ${['bug', 'feature'][n % 2]}\n\n![shot](shot-${n}.png)\n\n${log}`;
      });
      const source = home.write('hundred.md', sections.join('\n'));

      const busy = { status: 429, headers: { 'retry-after': '0.2' } };
      const script = {
        issues: { 3: 'drop', 9: 502, 15: 'hold', 22: busy, 30: 'kill', 50: 'drop', 70: 502, 90: busy },
        assets: { 5: 'drop', 12: 502, 25: 'hold', 40: busy, 60: 'kill', 80: 'drop' },
        labels: { 1: 'drop', 2: 'hold' },
        comments: { 1: 'drop', 2: 'hold', 4: 502 },
        edits: { 7: 'drop', 18: 502, 45: busy, 75: 'kill' },
      };
      const counts = {};
      proxy.fault = async ({ method, path, writes }) => {
        if (!writes) return undefined;
        const kind = method === 'PATCH' ? 'edits' : path.split('/').at(-1);
        counts[kind] = (counts[kind] ?? 0) + 1;
        // Held requests land once the run has sent them again and gone on.
        if (kind === 'comments' && counts[kind] === 4) await proxy.release();
        const fault = script[kind]?.[counts[kind]];
        return fault === 'kill' ? home.kill('worker') : fault;
      };
      const { value: run } = await file([source, '--yes']);
      expect(run).toMatchObject({ state: 'done', totals: { created: 100 } });
      expect(run.notes.join('\n')).toMatch(/as a duplicate.*doubled upload.*doubled label/s);
      expect(auditLines(run.log).filter(({ outcome }) => outcome === 'created')).toHaveLength(100);

      const { value: issues } = await oncely(['issues', '--to', run.target, '--state', 'open']);
      expect(issues.map(({ number }) => number)).toEqual(run.findings.map(({ issue }) => issue.number));
      expect(
        issues.map(({ title, labels, attachments, comments }) => [
          title,
          labels,
          attachments.map(({ name }) => name),
          comments.length,
        ]),
      ).toEqual(
        sections.map((_, n) => [
          `Fault ${n}`,
          [['bug', 'feature'][n % 2]],
          [`shot-${n}.png`],
          n >= 96 ? 1 : 0,
        ]),
      );
      expect(await as('owner', 'GET', '/labels')).toHaveLength(2);
      expect((await tracker.list({ state: 'closed' })).map(({ body }) => body)).not.toContainEqual(
        expect.not.stringContaining('Duplicate of'),
      );

      const teammate = testHome();
      proxy.requests.length = 0;
      const { value: again } = await file([source, '--yes'], { login: 'teammate', from: teammate });
      expect(again.totals).toMatchObject({ exists: 100 });
      expect(proxy.writes()).toEqual([]);
      expect(proxy.requests.length).toBeLessThanOrEqual(10);
      await teammate.run(['down']);

      const kept = readdirSync(home.root, { recursive: true, withFileTypes: true }).filter((entry) =>
        entry.isFile(),
      );
      const leaks = kept.filter(({ parentPath, name }) =>
        readFileSync(join(parentPath, name)).includes(host.tokens.owner),
      );
      expect(leaks).toEqual([]);
    },
    300_000,
  );

  test('plain findings keep their order through a lost reply, a rate limit and a repeat', async () => {
    const { proxy, file, tracker } = await use(newRepository);
    const faults = [undefined, 'drop', undefined, { status: 429, headers: { 'retry-after': '0.2' } }];
    proxy.fault = ({ writes }) => (writes ? faults.shift() : undefined);
    const titles = ['A', 'B', 'C', 'D', 'E', 'F'];
    const { value: run } = await file(['--text', notes(...titles, 'F'), '--yes']);
    expect((await tracker.list({})).map(({ title }) => title)).toEqual(titles);
    expect(auditLines(run.log).flatMap(({ outcome }) => outcome ?? [])).toEqual([
      ...titles.map(() => 'created'),
      'exists',
    ]);
  });

  test('an attachment that is refused is reported, and filing again adds no comment', async () => {
    const { file, tracker } = await use(newRepository);
    const args = ['--text', 'The captions drift', '--attach', home.write('talk.srt', '1'), '--yes'];
    for (const outcome of ['created', 'exists']) {
      expect((await file(args)).value.findings).toMatchObject([
        { outcome, warnings: [expect.stringContaining('talk.srt')] },
      ]);
    }
    expect(await tracker.list({})).toMatchObject([{ comments: [] }]);
  });

  test('two homes that file 100 findings at once count each as created once, and link the open issues', {
    tags: 'crash',
  }, async () => {
    const { file, tracker, proxy } = await use(newRepository);
    const source = home.write('same.md', notes(...Array.from({ length: 100 }, (_, n) => `Fault ${n}`)));
    // Neither gets a head start.
    proxy.fault = async ({ writes }) => {
      if (writes) await vi.waitUntil(() => proxy.writes().length >= 2, 25_000);
    };
    const teammate = testHome();
    const users = [{}, { login: 'teammate', from: teammate }];
    const runs = await Promise.all(users.map(async (user) => (await file([source, '--yes'], user)).value));
    await teammate.run(['down']);

    const open = (await tracker.list({ state: 'open' })).map(({ url }) => url);
    for (const { findings } of runs) expect(findings.map(({ issue }) => issue.url)).toEqual(open);
    expect(runs[0].totals.created + runs[1].totals.created).toBe(100);
    expect((await tracker.list({ state: 'closed' })).length).toBeLessThanOrEqual(5);
  });

  test('an ordered bundle has its parent and its blockers', () => bundle(newRepository));
});

async function bundle(newRepository) {
  const { file, tracker, as } = await use(newRepository);
  for (const title of ['Epic', 'Groundwork']) await as('owner', 'POST', '/issues', { title });
  const flags = ['--bundle', 'Launch', '--ordered', '--parent', '1', '--blocked-by', '2', '--yes'];
  expect(
    (await file([home.write('steps.md', notes('First', 'Second')), ...flags])).value.totals.created,
  ).toBe(3);
  const issues = [await tracker.get(3), await tracker.get(4), await tracker.get(5)];
  expect(issues.map(({ title, parent, blockedBy }) => [title, parent, blockedBy])).toEqual([
    ['Launch', 1, [2]],
    ['First', 3, undefined],
    ['Second', 3, [4]],
  ]);
}

describe('the GitHub stand-in', () => {
  const newRepository = useHost(startGitHub);

  test('an ordered bundle has its parent and its blockers', () => bundle(newRepository));

  test('a finding with a secret waits for a decision, even with --yes', async () => {
    const { proxy, file, oncely } = await use(newRepository);
    const secret = `ghp_${'q7Zk2Xw9Lm4R'.repeat(3)}`;
    const source = home.write(
      'leak.md',
      `## Leak\n\nIt prints ${secret}\n\n## Path\n\n@ana: see /home/ana/app.log\n`,
    );
    const { status, value: run } = await file([source, '--yes']);
    expect(status).toBe(3);
    expect(run.findings).toMatchObject([{ secret: 'a GitHub token', issue: null }, { outcome: 'created' }]);
    expect(proxy.writes().map(({ body }) => JSON.parse(body).body)).toEqual([
      expect.stringMatching(/^@\u200bana: see ~\/app\.log/),
    ]);

    const decisions = home.write(
      'clean.json',
      JSON.stringify([{ finding: 1, text: 'It prints the token.' }]),
    );
    expect((await oncely(['review', run.id, '--decisions', decisions])).value.totals.created).toBe(2);
    expect(proxy.writes().some(({ body }) => body.includes(secret))).toBe(false);
  });

  test('a review sends findings to other repositories, which are checked first', {
    tags: 'crash',
  }, async () => {
    const [other, archived] = [await newRepository(), await newRepository()];
    archived.host.repositories.get(archived.path).settings.archived = true;
    const { file, oncely, tracker } = await use(newRepository);
    const { id } = (await file([home.write('mixed.md', notes('Ours', 'Theirs', 'Old'))])).value;
    const decisions = [
      { finding: 2, to: other.target },
      { finding: 3, to: archived.target },
    ];
    const { value: run } = await oncely([
      'review',
      id,
      '--decisions',
      home.write('to.json', JSON.stringify(decisions)),
    ]);
    expect(run.findings.map(({ outcome }) => outcome)).toEqual(['created', 'created', 'failed']);
    expect(run.findings[2].error.message).toContain('is archived');
    expect(await tracker.list({})).toMatchObject([{ title: 'Ours' }]);
    expect(await other.as('owner', 'GET', '/issues')).toMatchObject([{ title: 'Theirs' }]);
  });

  test('a bad token stops the run before any write', async () => {
    const { proxy, target } = await use(newRepository);
    const { value } = await home.json(['file', '--text', 'One', '--yes', '--to', target], {
      env: { GH_TOKEN: 'expired' },
    });
    expect(value).toMatchObject({ state: 'failed', error: { code: 'tracker_access' } });
    expect(proxy.writes()).toEqual([]);
  });

  test('a run that has waited for its review files with the token of whoever approves', {
    tags: 'crash',
  }, async () => {
    const { file, oncely, as } = await use(newRepository);
    const { value: waiting } = await file(['--text', 'One']);
    expect(waiting.state).toBe('waiting');
    await oncely(['review', waiting.id, '--approve'], { login: 'teammate' });
    expect(await as('owner', 'GET', '/issues')).toMatchObject([
      { title: 'One', user: { login: 'teammate' } },
    ]);
  });
});
