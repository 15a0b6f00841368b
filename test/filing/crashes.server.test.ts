import { readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { openStore } from '../../src/store/store.ts';
import { startGitHub } from '../support/github-stand-in.ts';
import { auditLines, CRASH_POINTS, homeWithEngine } from '../support/home.ts';
import { notesOf, screenshot, titlesOf } from '../support/notes.ts';
import { useHost } from '../support/trackers.ts';

const home = homeWithEngine({ ...CRASH_POINTS, GH_TOKEN: 'token-of-owner' });
const newRepository = useHost(startGitHub);
let oncely;
beforeAll(async () => {
  await home.run(['up']);
  oncely = await home.sdk();
});

function expectLogged(run, titles, issues) {
  expect([run.state, run.totals.created]).toEqual(['done', titles.length]);
  expect(issues.map(({ title }) => title)).toEqual(titles);
  const lines = auditLines(run.log);
  expect(lines.map((line) => line.title ?? line.event)).toEqual(['start', ...titles, 'end']);
  expect(lines.slice(1, -1).map((line) => line.issue.number)).toEqual(issues.map(({ number }) => number));
}

// A hosted tracker's claim, request and result are three steps, so a kill between them leaves a doubt.
const inDoubt = [
  'before the request arrives',
  'before its reply arrives',
  'before its result is recorded',
].flatMap((at) => [['worker'], ['server'], ['server', 'worker']].map((kill) => ({ at, kill })));

async function killDuringWrite({ at, kill }) {
  const { proxy, target, settings, host, path } = await newRepository();
  // The stand-in compiles a schema for its first answers, which takes seconds on a busy machine.
  home.configure(settings({ deadlineMs: 4000 }));
  const store = await openStore(homeAt(home.root), home.env.ONCELY_DATABASE_URL);
  onTestFinished(() => store.close());
  const titles = titlesOf(`${kill} ${at}`, 4);
  const before = home.processes();
  let doubts;
  proxy.fault = async ({ writes, body }) => {
    if (!writes || doubts || !body.includes(titles[2])) return undefined;
    doubts = (await store.query('select key from ledger where result is null')).rows;
    if (at === 'before its result is recorded')
      return void home.crash({ at: 'before a result is recorded', on: '', kill });
    await home.kill(...kill);
    return at === 'before the request arrives' ? { status: 502 } : 'drop';
  };

  const { value: run } = await home.json(['file', '--text', notesOf(titles), '--to', target, '--yes']);

  expect(doubts, JSON.stringify(run)).toHaveLength(1);
  for (const role of kill) expect(home.processes()[role].pid).not.toBe(before[role].pid);
  expectLogged(run, titles, host.repositories.get(path).issues);
}

// `npm test` runs the hardest case, in which the issue exists and nobody was told. `test:crash` runs the rest.
for (const { at, kill } of inDoubt) {
  const tags = at === 'before its reply arrives' && kill.length === 2 ? [] : ['crash'];
  test(
    `kill -9 of ${kill.join(' and ')} ${at}: the claim is in doubt, and each finding is filed once`,
    { tags },
    () => killDuringWrite({ at, kill }),
  );
}

// On the local tracker a claim, its effect and its result are one transaction.
test.each([
  { at: 'after the effect', kill: ['worker'] },
  { at: 'inside a line of the log', kill: ['keeper', 'server', 'worker'] },
])(
  'kill -9 of $kill $at on the local tracker: each finding is filed once and logged once',
  async ({ at, kill }) => {
    const titles = titlesOf(`${kill} ${at}`, 70);
    const crashed = home.crash({ at, kill, on: titles[59] });

    const { value: run } = await home.json(['file', '--text', notesOf(titles), '--yes']);

    expect(crashed()).toBe(true);
    expectLogged(
      run,
      titles,
      (await oncely.issues()).filter(({ title }) => titles.includes(title)),
    );
  },
);

test('a screenshot deleted while the run waits, through a restart of everything, is attached byte for byte', async () => {
  const bytes = screenshot();
  const shot = home.write('image cache/截圖 1.png', bytes);
  const args = [
    'file',
    home.write('shot.md', `The menu overlaps the title\n\n[Image: source: ${shot}]\n`),
    '--id',
    'shot',
  ];
  const waiting = await home.run(args);
  expect([waiting.status, waiting.stdout]).toEqual([
    3,
    expect.stringContaining('oncely review shot --approve'),
  ]);

  rmSync(shot);
  await home.kill('keeper', 'server', 'worker');
  expect((await home.json(args)).value.state).toBe('waiting');
  const { value: run, status } = await home.json(['review', 'shot', '--approve']);

  expect([status, run.state]).toEqual([0, 'done']);
  const [attachment] = (await oncely.issue(run.findings[0].issue.number)).attachments;
  expect(attachment.name).toBe('截圖 1.png');
  expect(readFileSync(fileURLToPath(attachment.url))).toEqual(bytes);
});

test('a wait for the rate limit is shown, and survives a restart', { tags: 'crash' }, async () => {
  const { proxy, target, settings, host, path: repository } = await newRepository();
  home.configure(settings());
  let pausedUntil = 0;
  let shown = false;
  const early = [];
  proxy.fault = ({ writes, path }) => {
    if (Date.now() < pausedUntil) early.push(path);
    // A slow machine may miss one pause, so there are more until the test has seen one.
    if (!writes || proxy.writes().length < 2 || shown) return undefined;
    pausedUntil = Date.now() + 8000;
    return { status: 403, headers: { 'retry-after': '8' } };
  };
  const { id } = (
    await home.json(['file', '--text', notesOf(['One', 'Two', 'Three']), '--to', target, '--yes', '--detach'])
  ).value;

  await expect
    .poll(async () => (await oncely.show(id)).progress)
    .toMatch(/^1 of 3.*waiting until.*rate limit.*expected to end/);
  shown = true;

  await home.kill('keeper', 'server', 'worker');
  expect((await home.json(['wait', id])).value).toMatchObject({ state: 'done', totals: { created: 3 } });
  expect(early).toEqual([]);
  expect(host.repositories.get(repository).issues).toHaveLength(3);
});
