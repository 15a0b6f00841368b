import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { testHome } from '../test/support/home.ts';
import { bareOn } from './support/bare.ts';
import { percentile, processorSeconds, report, reportRatio, residentMB, timed } from './support/measure.ts';
import { inBulk, latenessOf, scaled, untilScheduled } from './support/reminders.ts';

/** Long enough for four passes of the worker's repairs. */
const IDLE_MS = 60_000;

const home = testHome();
const oncely = await home.sdk();

const remindAt = (time, session) =>
  oncely.remind({ text: 'Look at the build', at: new Date(time).toISOString(), session });

test('lateness', async () => {
  const bare = await bareOn(home);
  for (let round = 0; round < 3; round++) {
    await bare('lateness', Date.now());
    await oncely.wait((await oncely.remind({ text: 'Warm-up', in: '500ms' })).id);
  }
  const [count, gap] = [Math.max(scaled(60), 20), 200];
  const first = Date.now() + 1500;
  const theirs = [];
  // In turns, and each is set half-way between two deliveries, so that nothing else runs when one is due.
  for (let turn = 0; turn < 2 * count; turn++) {
    const due = first + turn * gap;
    await sleep(Math.max(due - 5.5 * gap - Date.now(), 0));
    const time = Math.max(due, Date.now() + 2 * gap);
    if (turn % 2) theirs.push(bare('lateness', time));
    else await remindAt(time, 'lateness');
  }
  const bareTimes = await Promise.all(theirs);
  await expect.poll(() => oncely.inbox({ session: 'lateness' })).toHaveLength(count);
  const ourTimes = (await oncely.inbox({ session: 'lateness' })).map(latenessOf);
  const ratio = (name, share, atMost) =>
    reportRatio(
      `lateness, ${name} / a bare timer and activity`,
      percentile(ourTimes, share),
      percentile(bareTimes, share),
      atMost,
    );
  ratio('median', 0.5);
  ratio('95th percentile', 0.95, 1.5);
});

test('many reminders that are due in the same second', async () => {
  const [count, sample] = [scaled(1000), 50];
  const each = await timed(async () => {
    await inBulk(sample, () => oncely.remind({ text: 'Sample', in: '1w' }));
    await untilScheduled(home, sample);
  });
  const due = Date.now() + (each / sample) * count + 3000;
  await inBulk(count, () => remindAt(due, 'burst'));
  const arrived = () => oncely.inbox({ session: 'burst' });
  await expect.poll(async () => (await arrived()).length, { interval: 500 }).toBe(count);
  const entries = await arrived();
  expect(new Set(entries.map(({ reminder }) => reminder)).size).toBe(count);
  report(
    `${count} reminders due at once, until the last arrives; none lost`,
    Math.max(...entries.map(latenessOf)) / 1000,
    's',
  );
});

test('many pending reminders', async () => {
  const count = scaled(10_000);
  const pending = (await oncely.list({ state: 'scheduled' })).filter(
    ({ summary }) => summary === 'Sample',
  ).length;
  const setting = await timed(async () => {
    await inBulk(count - pending, () => oncely.remind({ text: 'Renew the certificate', in: '1w' }));
    await untilScheduled(home, count);
  });
  report('reminders scheduled in a second', (1000 * (count - pending)) / setting, '');
  const { pid } = home.processes().worker;
  const before = processorSeconds(pid);
  await sleep(IDLE_MS);
  const share = (processorSeconds(pid) - before) / (IDLE_MS / 1000);
  report(`the worker's share of a core with ${count} pending`, 100 * share, '%', { atMost: 2 });
  report(`the worker's memory with ${count} pending`, residentMB(pid), 'MB', { atMost: 400 });
});
