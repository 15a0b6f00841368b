/**
 * The keeper is the background process that starts the Temporal server and the worker, and restarts them when they
 * exit. It records their PIDs in the state file, `state.json`, where oncely's commands find them.
 */

import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOOPBACK } from '../contracts/own-request.ts';
import { type EngineKeys, ensureEngineKeys, readEngineKeys } from '../home/engine-keys.ts';
import { homeAt } from '../home/home.ts';
import { builtFile } from '../home/installation.ts';
import { tryLock } from '../home/lock.ts';
import { createLogger } from '../home/log.ts';
import { identify, isRunning, ownIdentity } from '../processes/identity.ts';
import { stopProcess } from '../processes/signal.ts';
import { rotateLogs, spawnLogged } from './log-files.ts';
import { pagePort, revivePage } from './page-process.ts';
import { blockedPort, freePort } from './ports.ts';
import { prepareServer, serverCommand, writeServerRecord } from './server.ts';
import {
  type EngineState,
  engineFile,
  type KeeperConfig,
  RESTARTED_BY_WORKER,
  readState,
  type ServerRecord,
  writeState,
} from './state.ts';
import { serveWebUi } from './web-ui.ts';

type Role = 'server' | 'worker';

const POLL_MS = 500;
const LONGEST_PAUSE_MS = 30_000;

const home = homeAt();
const log = createLogger('keeper');
const orders: KeeperConfig = JSON.parse(process.argv[2] ?? '');
// Only one keeper may run, so this one exits if the lock is taken. Otherwise the lock is held until the process exits.
// The exit listener keeps a reference to the lock, so garbage collection cannot release it early.
process.on('exit', (await tryLock(engineFile(home, 'keeper.lock'))) ?? process.exit(0));

const found = await readState(home);
const state: EngineState = {
  ...found,
  orders,
  keeper: ownIdentity(),
  ready: found?.ready ?? {},
  failure: undefined,
};
let saving = Promise.resolve();
let isSaved = true;
let wantsWebUi = Boolean(orders.server?.webUiPort);

/** Writes the state file, one write at a time. If a write fails, as on a full disk, the main loop below tries again. */
function save(): Promise<void> {
  const write = saving.then(() => writeState(home, state));
  saving = write.then(
    () => {
      isSaved = true;
    },
    (error: unknown) => {
      if (isSaved) log.error({ error }, 'cannot write the state');
      isSaved = false;
    },
  );
  return write;
}

async function keepRunning(role: Role): Promise<void> {
  while (isRunning(state[role])) await sleep(POLL_MS);
  for (let failures = 0; ; ) {
    const said = await runOnce(role).catch((error: unknown) => String(error));
    log.warn({ said }, `the ${role} ended`);
    if (said === undefined) {
      failures = 0;
      continue;
    }
    state.failure = { of: role, at: Date.now(), said };
    await save().catch(() => {});
    await sleep(Math.min(250 * 2 ** failures++, LONGEST_PAUSE_MS));
  }
}

/**
 * Starts the server or the worker, and waits until that process exits. If the process failed during start-up, this
 * returns its last log message.
 */
async function runOnce(role: Role): Promise<string | undefined> {
  if (role === 'server' && orders.server) await renewServer(orders.server);
  // If the keys were lost, a new worker could not read the server's histories. The server's restart replaces them.
  if (role === 'worker' && orders.server && (await ensureEngineKeys(home)).id !== orders.server.keyId)
    await stopProcess(state.server, 0);
  const command =
    role === 'server' && orders.server
      ? serverCommand(home, orders.server)
      : [process.execPath, builtFile('bin/worker.js')];
  // The program is started through a shell, which first waits for a line on stdin. The keeper sends that line after
  // saving the PID in the state file, so no process ever runs unrecorded.
  const gated = ['/bin/sh', '-c', 'read _ && exec "$@"', 'sh', ...command];
  const { child, lastMessage } =
    role === 'server'
      ? spawnLogged(home, role, gated, ['pipe', 'ignore', 'log'], serverEnvironment())
      : spawnLogged(home, role, gated, ['pipe', 'log', 'log', 'pipe'], {
          ...process.env,
          ONCELY_READY_FD: '3',
        });
  const ended = new Promise<NodeJS.Signals | null>((resolve, reject) => {
    child.on('exit', (_code, signal) => resolve(signal)).on('error', reject);
  });
  if (!child.pid) return ended.then(lastMessage);
  child.stdin?.on('error', () => {});
  state[role] = identify(child.pid);
  state.ready[role] = undefined;
  await save().then(
    () => child.stdin?.end('\n'),
    () => child.stdin?.end(),
  );
  log.info({ child: child.pid }, `started the ${role}`);

  const ready =
    role === 'server' ? serverListens() : new Promise((resolve) => child.stdio[3]?.once('data', resolve));
  const wasReady = await Promise.race([ready.then(Boolean), ended.then(() => false)]);
  if (wasReady) {
    state.ready[role] = child.pid;
    await save().catch(() => {});
  }
  return (await ended) === 'SIGKILL' || wasReady ? undefined : lastMessage();
}

/**
 * Refreshes the server's settings before a start. Since the last start, the Temporal program may have been upgraded, or
 * another process may have taken a port.
 */
async function renewServer(last: ServerRecord): Promise<void> {
  const isPrepared = !state.server && process.argv[3] !== RESTARTED_BY_WORKER;
  const next = isPrepared ? last : await prepareServer(home, last.program, (message) => log.warn(message));
  const metricsPort = await blockedPort('metrics');
  if (!metricsPort) log.warn("no port that browsers refuse is free for Temporal's metrics");
  const webUiPort = wantsWebUi ? await blockedPort('webUi') : undefined;
  orders.server = { ...next, gatewayPort: last.gatewayPort, uiPort: last.uiPort, metricsPort, webUiPort };
  if (next.port !== last.port) await stopProcess(state.worker, 0);
}

/**
 * Turns Temporal's Web UI on or off. That can only be set when the server starts, so the server is restarted, which
 * loses no data.
 */
async function switchWebUi(on: boolean): Promise<void> {
  await untilServerIsReady();
  wantsWebUi = on;
  if (Boolean(orders.server?.webUiPort) === on) return;
  log.info(`restarting the server ${on ? 'with' : 'without'} its Web UI`);
  await stopProcess(state.server, 0);
  await untilServerIsReady();
}

async function openWebUi(): Promise<number> {
  if (orders.server?.webUiPort || (await blockedPort('webUi'))) await switchWebUi(true);
  if (orders.server?.webUiPort) return orders.server.webUiPort;
  throw new Error(
    'other programs or oncely installations hold every port that it can use safely. Stop one with: oncely down',
  );
}

async function untilServerIsReady(): Promise<void> {
  const signal = AbortSignal.timeout(2 * LONGEST_PAUSE_MS);
  while (!isRunning(state.server) || state.ready.server !== state.server?.pid)
    await sleep(25, undefined, { signal });
}

/**
 * Waits until the server accepts connections, and returns false if it exits first. This must not throw while the server
 * runs, or the keeper would start a second server on the same database.
 */
async function serverListens(): Promise<boolean> {
  const { server } = state;
  for (; orders.server && isRunning(server); await sleep(25)) {
    const { port } = orders.server;
    const listens = await new Promise((resolve) => {
      const socket = connect(port, LOOPBACK, () => resolve(socket.destroy())).on('error', () =>
        resolve(false),
      );
    });
    if (!listens) continue;
    try {
      await writeServerRecord(home, orders.server);
      return true;
    } catch (error) {
      log.error({ error }, "cannot write the server's record");
      await sleep(POLL_MS * 2);
    }
  }
  return false;
}

/** Returns the server's port and keys. It throws if the keys were lost, since the server would refuse new ones. */
async function findServer(): Promise<{ port: number; keys: EngineKeys }> {
  const keys = await readEngineKeys(home);
  if (keys && keys.id === orders.server?.keyId) return { port: orders.server.port, keys };
  throw new Error("The engine's key is missing or has changed. Run: oncely up");
}

/** Listens for the user's own Temporal clients. The gateway's libraries are large, so the first client loads them. */
async function serveGateway(port: number): Promise<void> {
  let gateway: Promise<(socket: Socket) => void> | undefined;
  const server = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => {});
    gateway ??= import('./gateway.ts').then(({ createGateway }) => createGateway(findServer));
    gateway
      .then((serve) => socket.destroyed || serve(socket))
      .catch((error: unknown) => {
        log.error({ error }, 'cannot serve a Temporal client');
        socket.destroy();
      });
  });
  await once(server.listen(port, LOOPBACK), 'listening');
}

/**
 * The server gets a minimal environment. The user's TEMPORAL_* variables would change its settings, and it needs none
 * of the user's tokens.
 */
function serverEnvironment(): NodeJS.ProcessEnv {
  const { PATH, HOME, TMPDIR, TZ } = process.env;
  return { PATH, HOME, TMPDIR, TZ };
}

// An earlier keeper may have left a server or worker that is still starting. Such a process cannot tell this keeper
// when it is ready, so it is stopped here and started again below.
for (const role of ['server', 'worker'] as const) {
  if (state.ready[role] !== state[role]?.pid) await stopProcess(state[role], 0);
  if (!isRunning(state[role])) state[role] = undefined;
}
if (orders.server) {
  orders.server.gatewayPort = await freePort(orders.server.gatewayPort);
  await serveGateway(orders.server.gatewayPort);
  orders.server.uiPort = await freePort(orders.server.uiPort);
  const readKeys = async (): Promise<EngineKeys> => (await findServer()).keys;
  await serveWebUi(orders.server.uiPort, { open: openWebUi, close: () => switchWebUi(false), readKeys }, () =>
    pagePort(home),
  );
}
await save();
for (const role of ['server', 'worker'] as const) if (orders[role]) void keepRunning(role);

while (existsSync(engineFile(home, 'keeper.lock'))) {
  if (!isSaved) await save().catch(() => {});
  try {
    rotateLogs(home);
  } catch (error) {
    log.error({ error }, 'cannot trim the logs');
  }
  await revivePage(home).catch((error: unknown) => {
    log.error({ error }, 'cannot start the page');
    return sleep(LONGEST_PAUSE_MS);
  });
  await sleep(POLL_MS * 2);
}
// The lock file is gone, so oncely's data folder was deleted. No command could find the server and the worker now, so
// the keeper stops them.
await Promise.all([stopProcess(state.worker, 0), stopProcess(state.server, 0)]);
process.exit(0);
