import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testHome } from '../test/support/home.ts';
import { bareOn } from './support/bare.ts';
import { startDbos } from './support/dbos.ts';
import { peakMB, race, report, reportRatio, timed } from './support/measure.ts';

const home = testHome();

function notes(name, count) {
  const finding = (n) =>
    `## Fault ${n} of ${name}\n\nThe export of table ${n} stops after its first page, and reports success.\n`;
  return home.write(`${name}.md`, Array.from({ length: count }, (_, n) => finding(n)).join('\n'));
}

/** The whole command, as a user runs it. */
async function file(name, count) {
  const { stdout } = await home.run(['file', notes(name, count), '--yes']);
  expect(stdout).toContain(`${count} created`);
}

test('filing into the local tracker', async () => {
  const bare = await bareOn(home);
  const steps = await startDbos();
  await file('warm-up', 200);
  const { ours, theirs, dbos } = await race(3, {
    ours: (round) => file(`round-${round}`, 1000),
    theirs: () => bare('inParallel', 1000),
    dbos: () => steps(1000),
  });
  reportRatio('1,000 findings / 1,000 parallel no-op activities', ours, theirs, 0.5);
  reportRatio('1,000 findings / 1,000 no-op steps of DBOS on PostgreSQL', ours, dbos, 1);

  let many;
  const peak = await peakMB(home.processes().worker.pid, async () => {
    many = await timed(() => file('many', 10_000));
  });
  reportRatio('10,000 findings / 1,000 findings', many, ours, 12);
  report("the worker's memory during 10,000 findings", peak, 'MB', { atMost: 500 });
});

test("resuming after a worker's kill -9", async () => {
  const oncely = await home.sdk();
  const pauses = [];
  for (let round = 0; round < 3; round++) {
    const { id, log } = await oncely.file({
      sources: [notes(`killed-${round}`, 2000)],
      yes: true,
      detach: true,
    });
    const size = () => statSync(log, { throwIfNoEntry: false })?.size ?? 0;
    await expect.poll(size).toBeGreaterThan(50_000);
    pauses.push(
      await timed(async () => {
        await home.kill('worker');
        await expect.poll(size).toBeGreaterThan(size());
      }),
    );
    expect((await oncely.wait(id)).totals.created).toBe(2000);
  }
  report("from a worker's kill -9 to the next finding, worst of 3", Math.max(...pauses) / 1000, 's', {
    atMost: 5,
  });
});
