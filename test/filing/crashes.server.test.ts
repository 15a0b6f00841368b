import { beforeAll, expect, test } from 'vitest';
import { auditLines, CRASH_POINTS, testHome } from '../support/home.ts';
import { notesOf, titlesOf } from '../support/notes.ts';

const home = testHome(CRASH_POINTS);
beforeAll(() => home.run(['up']));

const cases = ['before the effect', 'after the effect', 'before the outcome is recorded'].flatMap((at) =>
  [['worker'], ['server'], ['server', 'worker']].map((kill) => ({ at, kill })),
);
cases.push({ at: 'inside a line of the log', kill: ['keeper', 'server', 'worker'] });

test.each(cases)('kill -9 of $kill $at: each finding is filed once and logged once', async ({ at, kill }) => {
  const titles = titlesOf(`${kill} ${at}`, 70);
  const crashed = home.crash({ at, kill, on: titles[59] });
  const before = home.processes();

  const { value: run, status } = await home.json(['file', '--text', notesOf(titles), '--yes']);

  expect(crashed()).toBe(true);
  for (const role of kill) expect(home.processes()[role].pid).not.toBe(before[role].pid);
  expect([status, run.state, run.totals.created]).toEqual([0, 'done', 70]);
  const issues = (await (await home.sdk()).issues()).filter(({ title }) => titles.includes(title));
  expect(issues.map(({ title }) => title)).toEqual(titles);
  const lines = auditLines(run.log);
  expect(lines.map((line) => line.title ?? line.event)).toEqual(['start', ...titles, 'end']);
  expect(lines.slice(1, -1).map((line) => line.issue.number)).toEqual(issues.map(({ number }) => number));
});
