import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { freePort } from '../src/engine/ports.ts';
import { ROOT, startProcess, testHome } from '../test/support/home.ts';
import { scratch } from '../test/support/scratch.ts';
import { bareBundle, startBareClient, startBareWorker } from './support/bare.ts';
import { percentile, race, report, reportRatio, residentMB, timed } from './support/measure.ts';

const IDLE_MS = 10_000;

const fileOne = async (home) =>
  expect((await home.run(['file', '--text', 'The export stops early', '--yes'])).stdout).toContain(
    '1 created',
  );

test('warm commands, and the idle engine', async () => {
  const home = testHome();
  const run =
    (...args) =>
    async () =>
      expect((await home.run(args)).status).toBe(0);
  await fileOne(home);
  const { list, remind, theirs } = await race(9, {
    remind: run('remind', 'Tea', '--in', '10m'),
    list: run('list'),
    theirs: () =>
      startProcess([process.execPath, '-e', "require('@temporalio/client')"], { cwd: ROOT }).ended,
  });
  reportRatio("oncely list / loading Temporal's client", list, theirs, 1.5);
  reportRatio("oncely remind / loading Temporal's client", remind, theirs, 1.5);

  await sleep(IDLE_MS);
  const held = ['server', 'worker', 'keeper'].map((role) => [role, residentMB(home.processes()[role].pid)]);
  report(
    'the idle engine',
    held.reduce((sum, [, size]) => sum + size, 0),
    'MB',
    {
      atMost: 450,
      detail: held.map(([role, size]) => `${role} ${size.toFixed(0)}`).join(', '),
    },
  );
  await home.run(['down']);
});

/** Server, worker and client start side by side, and the workflow bundle is built beforehand. */
async function bareStart(bundle) {
  const port = await freePort();
  const database = join(scratch(), 'temporal.db');
  const started = [];
  const time = await timed(async () => {
    const flags = ['--port', String(port), '--db-filename', database];
    started.push(startProcess([process.env.ONCELY_TEMPORAL_BIN, 'server', 'start-dev', ...flags]));
    started.push(startBareWorker(`127.0.0.1:${port}`, bundle));
    expect((await startBareClient(`127.0.0.1:${port}`).ended).status).toBe(0);
  });
  for (const { child } of started) child.kill('SIGKILL');
  return time;
}

test('from nothing running to the first issue', async () => {
  const bundle = await bareBundle();
  const [ours, theirs] = [[], []];
  for (let round = 0; round < 5; round++) {
    const home = testHome();
    ours.push(await timed(() => fileOne(home)));
    await home.run(['down']);
    theirs.push(await bareStart(bundle));
  }
  reportRatio(
    'a first issue / a bare server, worker and workflow',
    percentile(ours, 0.5),
    percentile(theirs, 0.5),
    1.5,
  );
});
