import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CommandFolder } from '../src/processes/command-folder.ts';
import { BIN, testHome } from '../test/support/home.ts';
import { bareOn, serverAddress, startBareClient } from './support/bare.ts';
import { peakMB, percentile, race, report, reportRatio, residentMB } from './support/measure.ts';

const home = testHome();
const claimOf = (id) => CommandFolder.of(home.root, id, 0).read('claim');

test('a short command', async () => {
  await bareOn(home);
  const { ours, theirs } = await race(7, {
    ours: async () => expect((await home.run(['exec', '--', 'true'])).status).toBe(0),
    theirs: () => startBareClient(serverAddress(home)).ended,
  });
  reportRatio('`oncely exec -- true` / a bare script with a one-activity workflow', ours, theirs, 2);
});

test('1 GB of output', async () => {
  const size = 1_000_000_000;
  const args = [
    BIN,
    'exec',
    '--id',
    'loud',
    '--',
    'sh',
    '-c',
    `head -c ${size} /dev/zero; until [ -e read ]; do sleep 0.1; done`,
  ];
  const client = spawn(process.execPath, args, {
    env: home.env,
    cwd: home.cwd,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let passed = 0;
  client.stdout.on('data', (bytes) => {
    passed += bytes.length;
  });
  await expect.poll(() => claimOf('loud')).toBeDefined();
  const pids = {
    client: client.pid,
    supervisor: (await claimOf('loud')).supervisor.pid,
    worker: home.processes().worker.pid,
  };
  const peaks = await Promise.all(
    Object.values(pids).map((pid) => peakMB(pid, async () => await expect.poll(() => passed).toBe(size))),
  );
  home.write('read', '');
  await once(client, 'exit');
  for (const [at, name] of Object.keys(pids).entries())
    report(`the ${name}'s memory while 1 GB of output passes`, peaks[at], 'MB');
  const { historySize } = await (await home.temporal()).workflow.getHandle('loud').describe();
  report('its history', historySize / 1024, 'KB', { atMost: 1024 });
});

test('50 commands at once', async () => {
  const oncely = await home.sdk();
  const ids = Array.from({ length: 50 }, (_, n) => `idle-${n}`);
  for (const id of ids) await oncely.exec({ id, command: ['sleep', '300'], detach: true });
  for (const id of ids)
    await expect.poll(() => CommandFolder.of(home.root, id, 0).read('child')).toBeDefined();
  const pids = await Promise.all(ids.map(async (id) => (await claimOf(id)).supervisor.pid));
  report("a supervisor's memory, median of 50 running", percentile(pids.map(residentMB), 0.5), 'MB');
  if (process.platform === 'linux') {
    const share = (pid) =>
      Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]) / 1024;
    report('the same, with shared pages divided among them', percentile(pids.map(share), 0.5), 'MB');
  }
  await Promise.all(ids.map((id) => oncely.cancel(id)));
});
