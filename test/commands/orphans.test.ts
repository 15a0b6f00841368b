/** Orphans where the supervisor cannot adopt them, as on macOS. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CommandFolder } from '../../src/processes/command-folder.ts';
import { identify, isRunning } from '../../src/processes/identity.ts';
import { sendSignal } from '../../src/processes/signal.ts';
import { killAll } from '../../src/processes/supervised.ts';
import { ROOT, startProcess } from '../support/home.ts';
import { scratch } from '../support/scratch.ts';

/** Hides Linux from the supervisor, but only from the code that would adopt orphans. */
const WITHOUT_ADOPTION = `const { platform } = process;
  Object.defineProperty(process, 'platform', { get: () => (/at loadLibc /.test(new Error().stack) ? 'darwin' : platform) })`;

test.each([
  ['still runs', 'sleep 600', 'child'],
  ['has exited', 'true', 'exit'],
])('an orphan whose environment tells nothing is stopped if the command %s', async (_, rest, record) => {
  const cwd = scratch();
  const folder = new CommandFolder(cwd);
  const command = ['sh', '-c', `(env -i /bin/sleep 600 & echo $! > pid); mv pid orphan; ${rest}`];
  const preload = `data:text/javascript,${encodeURIComponent(WITHOUT_ADOPTION)}`;
  startProcess([process.execPath, '--import', preload, join(ROOT, 'dist/bin/supervisor.js')], {
    input: JSON.stringify({ folder: cwd, command, cwd, env: { PATH: process.env.PATH } }),
  });
  const pid = () => Number(readFileSync(join(cwd, 'orphan'), 'utf8'));
  await expect.poll(async () => pid() && (await folder.read(record))).toBeTruthy();
  const orphan = identify(pid());
  onTestFinished(() => sendSignal(orphan, 'SIGKILL'));
  await killAll(folder);
  expect(isRunning(orphan)).toBe(false);
});
