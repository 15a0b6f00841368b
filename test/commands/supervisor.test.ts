/** A real supervisor on a full disk, and through a sleep. */
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { CommandFolder } from '../../src/processes/command-folder.ts';
import { awaitExitInTime, finish, killAll } from '../../src/processes/supervised.ts';
import { ROOT, startProcess } from '../support/home.ts';
import { scratch } from '../support/scratch.ts';

/** While the file `full` exists, no record can be written, and each refusal leaves the file `refused`. */
const FILLABLE_DISK = `import fs from 'node:fs';
  import { syncBuiltinESMExports } from 'node:module';
  const { writeFile } = fs.promises;
  fs.promises.writeFile = async (path, content, options) => {
    if (!fs.existsSync('full')) return writeFile(path, content, options);
    if (content.includes('exitCode')) fs.writeFileSync('refused', '');
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  };
  syncBuiltinESMExports();`;

function supervise(script, timeoutMs) {
  const cwd = scratch();
  const folder = new CommandFolder(cwd);
  const preload = `data:text/javascript,${encodeURIComponent(FILLABLE_DISK)}`;
  const input = {
    folder: cwd,
    command: ['sh', '-c', script],
    cwd,
    env: { PATH: process.env.PATH },
    timeoutMs,
  };
  const supervisor = startProcess(
    [process.execPath, '--import', preload, join(ROOT, 'dist/bin/supervisor.js')],
    {
      cwd,
      input: JSON.stringify(input),
    },
  );
  onTestFinished(() => killAll(folder));
  return { ...supervisor, folder, file: (name) => join(cwd, name) };
}

test('a command that ends on a full disk keeps its status', async () => {
  const { folder, file, ended } = supervise('touch full; exit 7');
  await expect.poll(() => existsSync(file('refused'))).toBe(true);
  rmSync(file('full'));
  await ended;
  expect(await finish(folder)).toEqual({ exitCode: 7, signal: null, interrupted: false, spilled: false });
});

test('lost output is on record by the time the status is, though an orphan keeps the supervisor', async () => {
  // The supervisor cannot create an output file that is there already.
  const { folder } = supervise('touch output-0; sleep 600 & head -c 1000000 /dev/zero');
  await expect.poll(() => folder.read('exit')).toBeTruthy();
  expect(await finish(folder)).toMatchObject({ exitCode: 0, spilled: true });
});

test('a sleep longer than the timeout leaves the command its time', async () => {
  const { folder, file, child } = supervise('until [ -e go ]; do sleep 0.1; done; sleep 0.3', 3000);
  await expect.poll(() => folder.read('child')).toBeTruthy();
  child.kill('SIGSTOP');
  await sleep(3100);
  child.kill('SIGCONT');
  writeFileSync(file('go'), '');
  await awaitExitInTime(folder, new AbortController().signal);
  expect(await folder.read('exit')).toEqual({ exitCode: 0, signal: null });
});

test('time awake still runs out', async () => {
  const { folder } = supervise('sleep 600', 300);
  await expect.poll(() => folder.read('child')).toBeTruthy();
  expect(await awaitExitInTime(folder, new AbortController().signal)).toBe(true);
  expect(await folder.read('exit')).toBeUndefined();
});
