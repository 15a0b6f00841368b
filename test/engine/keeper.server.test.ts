import { spawn } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { restartDeadKeeper } from '../../src/engine/control.ts';
import { engineFile, isReady, writeState } from '../../src/engine/state.ts';
import { createHome, homeAt } from '../../src/home/home.ts';
import { withLock } from '../../src/home/lock.ts';
import { identify, isRunning, ownIdentity } from '../../src/processes/identity.ts';
import { homeWithEngine, isAlive } from '../support/home.ts';
import { scratch } from '../support/scratch.ts';

// These run in order, on one home.
const home = homeWithEngine();
const up = async (options) => (await home.json(['up'], options)).value;
const rewrite = (name, change) => {
  const path = join(home.root, 'engine', name);
  writeFileSync(path, JSON.stringify(change(JSON.parse(readFileSync(path, 'utf8')))));
};

test('twenty first commands at once start one engine, in a private home, with a long retention', {
  tags: 'crash',
}, async () => {
  const statuses = await Promise.all(Array.from({ length: 20 }, () => up()));
  expect(new Set(statuses.map((status) => JSON.stringify(status))).size).toBe(1);
  expect(statuses[0].engine.address).toMatch(/^127\.0\.0\.1:/);
  expect(readFileSync(join(home.root, 'logs/keeper.log'), 'utf8').match(/started the/g)).toHaveLength(2);
  expect(statSync(home.root).mode & 0o777).toBe(0o700);
  const { config } = await (await home.temporal()).workflowService.describeNamespace({
    namespace: 'default',
  });
  expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBe(365 * 24 * 3600);
});

test('a command restarts the keeper, which adopts server and worker and restarts each when it dies', {
  tags: 'crash',
}, async () => {
  const before = await up();
  await home.kill('keeper');
  expect(await up()).toMatchObject({ engine: before.engine, worker: before.worker });

  await home.kill('server', 'worker');
  const oncely = await home.sdk();
  await expect
    .poll(async () => Object.values(await oncely.status()).filter(({ pid }) => pid))
    .toHaveLength(3);
  expect((await up()).engine).toEqual({
    ...before.engine,
    pid: expect.toSatisfy((pid) => pid !== before.engine.pid),
  });
});

test('without any command, the worker restarts a killed keeper, which restarts a killed server', async () => {
  await up();
  const before = home.processes();
  await home.kill('keeper', 'server');
  await expect.poll(() => isReady(home.processes())).toBe(true);
  expect(home.processes().worker).toEqual(before.worker);
});

test('the worker does not restart the keeper during `oncely down`, or after it', async () => {
  const stopping = homeAt(scratch());
  createHome(stopping);
  const state = {
    orders: { setup: 'any' },
    keeper: { ...ownIdentity(), start: '1' },
    worker: ownIdentity(),
    ready: {},
  };
  await writeState(stopping, state);
  await withLock(engineFile(stopping, 'start.lock'), async () => {
    await restartDeadKeeper(stopping);
    rmSync(engineFile(stopping, 'state.json'));
  });
  await restartDeadKeeper(stopping);
  expect(readdirSync(stopping.logs)).toEqual([]);
});

test('after an upgrade the next command replaces the worker and leaves the server', async () => {
  const before = await up();
  rewrite('state.json', (state) => ({ ...state, orders: { ...state.orders, setup: 'an older build' } }));
  const after = await up();
  expect(after.engine).toEqual(before.engine);
  expect([isAlive(before.worker.pid), isAlive(after.worker.pid)]).toEqual([false, true]);
});

test('a log does not grow without bound', async () => {
  const log = join(home.root, 'logs/server.log');
  appendFileSync(log, '{}\n'.repeat(4_000_000));
  await expect.poll(() => statSync(log).size).toBeLessThan(1_000_000);
  expect(existsSync(`${log}.1`)).toBe(true);
});

test('down signals nothing whose identity does not match', async () => {
  const own = home.processes();
  expect((await home.json(['down'])).value).toMatchObject({ engine: { pid: null }, worker: { pid: null } });
  expect([own.keeper, own.server, own.worker].some(isRunning)).toBe(false);

  const stranger = spawn('sleep', ['600']);
  onTestFinished(() => void stranger.kill());
  const real = identify(stranger.pid);
  const forged = {
    keeper: { ...real, start: '1' },
    server: { ...real, boot: 'an earlier boot' },
    worker: { ...real, host: 'elsewhere' },
  };
  writeFileSync(join(home.root, 'engine/state.json'), JSON.stringify({ ...own, ...forged }));
  expect((await home.run(['down'])).status).toBe(0);
  expect(isRunning(real)).toBe(true);
});

test('another server version gets the database only after a backup, and a taken port is given up', {
  tags: 'crash',
}, async () => {
  const { address, ui } = (await up()).engine;
  await home.run(['down']);
  const squatter = createServer().listen(Number(new URL(ui).port), '127.0.0.1');
  onTestFinished(() => void squatter.close());
  const newer = home.write(
    'temporal',
    `#!/bin/sh\n[ "$1" = --version ] && echo newer || exec "${home.env.ONCELY_TEMPORAL_BIN}" "$@"\n`,
  );
  chmodSync(newer, 0o755);
  const database = readFileSync(join(home.root, 'engine/temporal.db'));

  // One that is merely first on PATH does not replace the home's own.
  const backups = () => readdirSync(join(home.root, 'engine')).filter((name) => name.startsWith('backup-'));
  const { value: report } = await home.json(['doctor'], {
    env: { ONCELY_TEMPORAL_BIN: '', PATH: `${home.cwd}:${process.env.PATH}` },
  });
  expect([report.ok, JSON.stringify(report).includes('newer'), backups()]).toEqual([true, false, []]);

  const { engine } = await up({ env: { ONCELY_TEMPORAL_BIN: newer } });
  expect([engine.address, engine.ui === ui]).toEqual([address, false]);
  expect(readFileSync(join(home.root, 'engine', backups()[0], 'temporal.db')).equals(database)).toBe(true);
});

test('a server that cannot start is reported in its own words, and nothing is left running', async () => {
  const broken = homeWithEngine();
  const program = broken.write(
    'temporal',
    '#!/bin/sh\n[ "$1" = --version ] && exit\necho "Error: no such table" >&2\nexit 1\n',
  );
  chmodSync(program, 0o755);
  const { value, status } = await broken.json(['up'], { env: { ONCELY_TEMPORAL_BIN: program } });
  expect([status, value.error]).toEqual([
    1,
    { code: 'engine', message: expect.stringContaining('no such table') },
  ]);
  expect((await broken.json(['status'])).value).toMatchObject({
    keeper: { pid: null },
    worker: { pid: null },
  });
});
