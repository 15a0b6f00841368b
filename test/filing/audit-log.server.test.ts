import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { auditLines, testHome } from '../support/home.ts';
import { scratch } from '../support/scratch.ts';

const home = testHome();
const runs = scratch();
let oncely;
beforeAll(async () => {
  // Every case here also shows that a symlinked folder is fine.
  mkdirSync(home.root);
  symlinkSync(runs, join(home.root, 'runs'));
  oncely = await home.sdk();
});

test.each([
  [
    'symlink',
    (path) => symlinkSync(home.write('victim', 'keep me'), path),
    () => join(home.cwd, 'victim'),
    'keep me',
  ],
  [
    'dangling',
    (path) => symlinkSync(join(home.cwd, 'absent'), path),
    () => join(home.cwd, 'absent'),
    undefined,
  ],
  ['stranger', (path) => writeFileSync(path, '{"run":"stranger"}\n'), (path) => path, '{"run":"stranger"}\n'],
  ['empty', (path) => writeFileSync(path, ''), (path) => path, ''],
])(
  "a %s file at the log's name stops the run with nothing filed or overwritten",
  async (id, plant, victimOf, content) => {
    const path = join(runs, `${id}.jsonl`);
    plant(path);
    const run = await oncely.file({ text: `Blocked by ${id}`, id, yes: true });
    expect(run).toMatchObject({ state: 'failed', error: { code: 'log_unsafe' } });
    expect(await oncely.issues({ search: id })).toEqual([]);
    expect(existsSync(victimOf(path)) ? readFileSync(victimOf(path), 'utf8') : undefined).toBe(content);

    rmSync(path);
    expect((await oncely.retry(id)).totals.created).toBe(1);
  },
);

test('a log that is swapped for a symlink during the review is not followed', async () => {
  const { id, log } = await oncely.file({ text: 'Swapped under it' });
  const copy = home.write('copy', readFileSync(log));
  rmSync(log);
  symlinkSync(copy, log);
  expect((await oncely.review(id, { approve: true })).error.code).toBe('log_unsafe');
  expect(auditLines(copy)).toHaveLength(1);
});

test('a torn last line is repaired', async () => {
  const { id, log } = await oncely.file({ text: 'After a torn line' });
  appendFileSync(log, `{"run":"${'x'.repeat(5000)}`);
  await oncely.review(id, { approve: true });
  expect(auditLines(log).map(({ event }) => event)).toEqual(['start', 'finding', 'end']);
});

test('footer, log and show agree; the log is verbatim, while titles and the terminal are clean', async () => {
  const text = 'It says \u001b[2Jhello \u202eevil\u202c\u0085 here.';
  const source = home.write('odd.json', JSON.stringify([{ title: 'Odd \u001b[31mred\u202e title', text }]));
  const { id, log } = await oncely.file({ sources: [source], yes: true });

  const [finding] = (await oncely.show(id)).findings;
  const [, line, end] = auditLines(log);
  expect(line).toMatchObject({
    run: id,
    text,
    action: 'create',
    outcome: 'created',
    issue: finding.issue,
    durationMs: expect.any(Number),
  });
  expect(end.totals.created).toBe(1);
  const { title, body } = await oncely.issue(finding.issue.number);
  expect(title).toBe('Odd red title');
  expect(body.split('\n').at(-1)).toMatch(new RegExp(`run \`${id}\` · create · .*log \`runs/${id}.jsonl\``));
  expect(body).not.toContain(home.cwd);
  for (const args of [
    ['issues', String(finding.issue.number)],
    ['log', id],
    ['show', id, '--json'],
  ]) {
    const { stdout } = await home.run(args);
    expect(stdout).toContain('hello');
    for (const mark of '\u001b\u202e\u0085') expect(stdout).not.toContain(mark);
  }
});
