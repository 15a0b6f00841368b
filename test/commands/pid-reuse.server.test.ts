import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startProcess, testHome } from '../support/home.ts';

const UNSHARE = ['unshare', '--user', '--map-root-user', '--pid', '--fork', '--kill-child', '--mount-proc'];
const possible =
  spawnSync(UNSHARE[0], [...UNSHARE.slice(1), 'sh', '-c', 'echo 9 > /proc/sys/kernel/ns_last_pid']).status ===
  0;

test.skipIf(!possible)(
  "an innocent process that gets a dead command's PID and group gets no signal",
  async () => {
    const { env, cwd } = testHome();
    // The shell stays as the namespace's first process, which collects orphans.
    const inside = [
      'sh',
      '-c',
      '"$@"; exit $?',
      'sh',
      process.execPath,
      join(import.meta.dirname, 'reuse-scenario.mjs'),
    ];
    const { stdout, stderr } = await startProcess([...UNSHARE, ...inside], { env, cwd }).ended;
    expect(stdout, stderr).not.toBe('');
    const [inGrace, workerDown] = JSON.parse(stdout);
    for (const { pid, ...seen } of [inGrace, workerDown])
      expect(seen).toEqual({ innocent: pid, alive: true, mismatches: [pid] });
  },
);
