/**
 * Starts and stops the engine, which is oncely's three background processes: the Temporal server, the worker, and the
 * "keeper" that restarts the other two if they die. The "start lock" is a file lock that lets only one process at a
 * time start or stop the engine.
 */

import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { digest } from '../contracts/digest.ts';
import { OncelyError } from '../contracts/errors.ts';
import { LOOPBACK } from '../contracts/own-request.ts';
import { ensureEngineKeys, readEngineKeys } from '../home/engine-keys.ts';
import { createHome, type Home } from '../home/home.ts';
import { builtFile, installedBuild } from '../home/installation.ts';
import { tryLock, withLock } from '../home/lock.ts';
import { type Identity, isRunning } from '../processes/identity.ts';
import { stopProcess } from '../processes/signal.ts';
import { logFile, spawnLogged } from './log-files.ts';
import { stopPage } from './page-process.ts';
import type { Notify } from './program.ts';
import { checkServerDatabase, chooseProgram, prepareServer, readServerRecord } from './server.ts';
import { embeddedService, outsideService, type TemporalService } from './service.ts';
import {
  type EngineState,
  engineFile,
  isReady,
  type KeeperConfig,
  RESTARTED_BY_WORKER,
  readState,
} from './state.ts';

const START_MS = 120_000;
const GRACE_MS = 5000;
const POLL_MS = 25;

export interface EngineStatus {
  /** The Temporal server. `pid` is null while it is stopped, and when an external Temporal service is used. */
  engine: {
    embedded: boolean;
    /** The address for your own Temporal clients. */
    address: string | null;
    /**
     * The gRPC headers that a client must send to the embedded server's `address`. They hold a secret, and so does
     * `ui`. This is empty for an external service.
     */
    metadata: Record<string, string>;
    namespace: string;
    taskQueue: string | null;
    ui: string | null;
    pid: number | null;
  };
  worker: { pid: number | null };
  keeper: { pid: number | null };
  home: string;
}

/**
 * Starts the engine if needed, and returns once the server and the worker are ready. Many commands may call this at
 * once.
 *
 * A command that is only waiting for a result passes `waiting`. It then restarts a crashed engine, but it does not
 * start one that `oncely down` stopped, and does not replace one that another version of oncely started.
 */
export async function ensureEngine(home: Home, notify: Notify, waiting = false): Promise<TemporalService> {
  const outside = await outsideService(home);
  const worker = process.env.ONCELY_WORKER !== 'off';
  if (outside && !worker) return outside;
  const keys = outside ? undefined : await ensureEngineKeys(home);
  const setup = digest(installedBuild().id, outside, keys?.id, process.env.ONCELY_DATABASE_URL || '', worker);
  const isUsable = ({ orders }: EngineState): boolean =>
    orders.setup === setup || (waiting && (!keys || orders.server?.keyId === keys.id));
  const serving = (state: EngineState | undefined): TemporalService | undefined =>
    state && isUsable(state) && isReady(state)
      ? (outside ?? (keys && state.orders.server && embeddedService(state.orders.server, keys)))
      : undefined;

  const running = serving(await readState(home));
  if (running) return running;
  createHome(home);
  return withLock(engineFile(home, 'start.lock'), async () => {
    let began = Date.now();
    let keeper: { ended(): string | undefined } | undefined;
    for (let state = await readState(home); ; state = await readState(home)) {
      const service = serving(state);
      if (service) return service;
      if (waiting && !state) {
        throw new OncelyError(
          'engine',
          'The engine was stopped. Nothing is lost: unfinished executions continue when you next run oncely.',
        );
      }
      const kept = state && isUsable(state) && isRunning(state.keeper);
      // A running keeper is replaced if it has failed to start the server or the worker. Left alone, the keeper might
      // wait a long time before trying again, or keep using a setting that the user has since fixed.
      const failure =
        kept && state?.failure && state.ready[state.failure.of] === undefined ? state.failure : undefined;
      if (!keeper && (!kept || failure)) {
        keeper = await startKeeper(home, state, { setup, worker }, keys?.id, notify);
        began = Date.now();
      } else if (failure && failure.at >= began) {
        await stopAll(home);
        if (!outside) await checkServerDatabase(home);
        throw new OncelyError(
          'engine',
          `The ${failure.of} did not start: ${failure.said}\nIts log is ${logFile(home, failure.of)}`,
        );
      } else if (keeper?.ended() || Date.now() - began > START_MS) {
        if (!outside) await checkServerDatabase(home);
        throw new OncelyError(
          'engine',
          `The engine did not start: ${keeper?.ended() ?? 'it took too long'}. See the logs in ${home.logs}`,
        );
      }
      await sleep(POLL_MS);
    }
  });
}

/** `keyId` identifies the embedded server's keys, and is undefined when an external Temporal service is used. */
async function startKeeper(
  home: Home,
  old: EngineState | undefined,
  orders: KeeperConfig,
  keyId: string | undefined,
  notify: Notify,
): Promise<{ ended(): string | undefined }> {
  const embedded = keyId !== undefined;
  await stopProcess(old?.keeper, 0);
  const last = await readState(home);
  if (last?.orders.setup !== orders.setup) await stopProcess(last?.worker, GRACE_MS);
  // A running server is reused only if its histories are encrypted with the home's current keys.
  const guarded = embedded && last?.orders.server?.keyId === keyId;
  const adopted = guarded && last?.ready.server === last?.server?.pid && isRunning(last?.server);
  let server = adopted ? last?.orders.server : undefined;
  if (!server) {
    await stopProcess(last?.server, GRACE_MS);
    if (embedded) server = await prepareServer(home, await chooseProgram(home, notify), notify);
    if (server?.port !== last?.orders.server?.port) await stopProcess(last?.worker, 0);
    notify(embedded ? 'Starting the engine' : 'Starting the worker');
  }

  return spawnKeeper(home, { ...orders, server });
}

function spawnKeeper(home: Home, orders: KeeperConfig, ...flags: string[]): { ended(): string | undefined } {
  const command = [process.execPath, builtFile('bin/keeper.js'), JSON.stringify(orders), ...flags];
  const env = { ...process.env, ONCELY_HOME: home.root };
  const { child, lastMessage } = spawnLogged(home, 'keeper', command, ['ignore', 'log', 'log'], env);
  child.unref();
  return { ended: () => ((child.exitCode ?? child.signalCode) === null ? undefined : lastMessage()) };
}

/**
 * The background worker calls this every few seconds, to restart a keeper that was killed. It never undoes an intended
 * stop: `oncely down` and an upgrade hold the start lock until they have stopped this worker.
 */
export async function restartDeadKeeper(home: Home): Promise<void> {
  const needsRestart = (state: EngineState | undefined): state is EngineState =>
    state?.worker?.pid === process.pid && !isRunning(state.keeper);
  if (!needsRestart(await readState(home))) return;
  const unlock = await tryLock(engineFile(home, 'start.lock'));
  if (!unlock) return;
  try {
    const state = await readState(home);
    if (!needsRestart(state)) return;
    const keeper = spawnKeeper(home, state.orders, RESTARTED_BY_WORKER);
    // The lock is held until the new keeper is in the state file, where `oncely down` will find it.
    while (needsRestart(await readState(home))) {
      if (keeper.ended()) throw new Error(keeper.ended());
      await sleep(POLL_MS);
    }
  } finally {
    unlock();
  }
}

/**
 * Stops all background processes, and returns whether any was running. Unfinished workflows continue at the next start.
 */
export async function stopEngine(home: Home): Promise<boolean> {
  if (!(await readState(home))) return stopPage(home);
  // The keeper and the server of `oncely open` restart each other. Both are stopped under the start lock, so that
  // neither brings the other back.
  return withLock(engineFile(home, 'start.lock'), async () =>
    [await stopAll(home), await stopPage(home)].includes(true),
  );
}

async function stopAll(home: Home): Promise<boolean> {
  const keeper = await stopProcess((await readState(home))?.keeper, 0);
  // The state is read again, because the keeper may have started a process just before it was stopped.
  const state = await readState(home);
  const worker = await stopProcess(state?.worker, GRACE_MS);
  const server = await stopProcess(state?.server, GRACE_MS);
  await rm(engineFile(home, 'state.json'), { force: true });
  return keeper || worker || server;
}

/** Reports which background processes are running, without starting any. */
export async function engineStatus(home: Home): Promise<EngineStatus> {
  const state = await readState(home);
  const record = state?.orders.server ?? (await readServerRecord(home));
  const outside = await outsideService(home);
  const keys = outside ? undefined : await readEngineKeys(home);
  const service = outside ?? (record?.gatewayPort && keys ? embeddedService(record, keys) : undefined);
  const pid = (identity: Identity | undefined): number | null =>
    identity && isRunning(identity) ? identity.pid : null;
  return {
    engine: {
      embedded: service?.embedded ?? true,
      address: outside?.connection.address ?? (service ? `${LOOPBACK}:${record?.gatewayPort}` : null),
      metadata: keys ? { authorization: `Bearer ${keys.access}` } : {},
      namespace: service?.namespace ?? 'default',
      taskQueue: service?.taskQueue ?? null,
      ui: service?.ui ?? null,
      pid: pid(state?.server),
    },
    worker: { pid: pid(state?.worker) },
    keeper: { pid: pid(state?.keeper) },
    home: home.root,
  };
}
