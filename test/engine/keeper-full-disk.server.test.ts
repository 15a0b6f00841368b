import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isReady } from '../../src/engine/state.ts';
import { isRunning } from '../../src/processes/identity.ts';
import { homeWithEngine } from '../support/home.ts';
import { scratch } from '../support/scratch.ts';

const [full, refused, spawned, preload] = ['full', 'refused', 'spawned', 'preload.mjs'].map((name) =>
  join(scratch(), name),
);

/**
 * While `full` exists, the keeper cannot write what matches the pattern in it, and each refusal leaves `refused`.
 * `spawned` gets a line for each process that the keeper keeps, since its own log may lack one.
 */
const FILLABLE_DISK = `import fs from 'node:fs';
  import children from 'node:child_process';
  import { syncBuiltinESMExports } from 'node:module';
  const { spawn } = children;
  const { writeSync, promises: { writeFile } } = fs;
  function refuse(content) {
    let pattern;
    try { pattern = fs.readFileSync(${JSON.stringify(full)}, 'utf8'); } catch { return; }
    if (!pattern || !new RegExp(pattern).test(content)) return;
    fs.closeSync(fs.openSync(${JSON.stringify(refused)}, 'w'));
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  }
  if (process.argv[1].endsWith('keeper.js')) {
    fs.promises.writeFile = async (path, content, options) => refuse(content) ?? writeFile(path, content, options);
    fs.writeSync = (fd, content, ...rest) => refuse(content) ?? writeSync(fd, content, ...rest);
    children.spawn = (program, args, options) => {
      const role = args.includes('start-dev') ? 'server' : args.at(-1).endsWith('worker.js') ? 'worker' : '';
      fs.appendFileSync(${JSON.stringify(spawned)}, role + '\\n');
      return spawn(program, args, options);
    };
    syncBuiltinESMExports();
  }`;

writeFileSync(preload, FILLABLE_DISK);
const home = homeWithEngine({ NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --import "${preload}"` });

const starts = (role) => readFileSync(spawned, 'utf8').split(role).length - 1;

/** Kills the process in `role` while the keeper cannot write what matches `pattern`. Gives how often it was started. */
async function recover(role, pattern) {
  expect((await home.run(['up'])).status).toBe(0);
  const [before, started] = [home.processes(), starts(role)];
  rmSync(refused, { force: true });
  writeFileSync(full, pattern);
  await home.kill(role);
  await expect.poll(() => existsSync(refused)).toBe(true);
  rmSync(full);

  await expect.poll(() => isReady(home.processes())).toBe(true);
  expect(isRunning(before.keeper)).toBe(true);
  return starts(role) - started;
}

test.each([
  ['that the worker is ready', 'worker', '"ready":{[^}]*"worker"'],
  ["the server's record", 'server', '^{"program"'],
  ['its log', 'worker', 'the worker ended'],
])('one start brings the engine back after the keeper could not write %s', async (_what, role, pattern) => {
  expect(await recover(role, pattern)).toBe(1);
});
