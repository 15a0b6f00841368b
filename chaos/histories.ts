/** Replays every history that Temporal recorded. One that does not replay would hang as soon as its worker died. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, copyFileSync, existsSync, mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import {
  DefaultLogger,
  type ReplayHistoriesIterable,
  type ReplayResult,
  Runtime,
  Worker,
} from '@temporalio/worker';
import { messageOf } from '../src/contracts/errors.ts';
import { freePort } from '../src/engine/ports.ts';
import { serverCommand } from '../src/engine/server.ts';
import { readState } from '../src/engine/state.ts';
import { type EngineKeys, readEngineKeys } from '../src/home/engine-keys.ts';
import { type Home, homeAt } from '../src/home/home.ts';
import { buildWorkerEncryption } from '../worker/encryption.ts';
import type { Stage } from './stage.ts';

const lostHomes = ({ folder }: Stage): string => join(folder, 'lost-databases');

/** Takes Temporal's database out of the home, and keeps it for the replay. The server must stand still. */
export function takeTemporalDatabase(stage: Stage): void {
  const kept = homeAt(join(lostHomes(stage), String(Date.now())));
  mkdirSync(kept.engine, { recursive: true });
  for (const name of readdirSync(stage.home.engine).filter((name) => name.startsWith('temporal.db'))) {
    copyFileSync(join(stage.home.engine, name), join(kept.engine, name));
    rmSync(join(stage.home.engine, name));
  }
}

/** Gives a line for each history that fails, and the number of them all. */
export async function replayHistories(stage: Stage): Promise<{ failures: string[]; count: number }> {
  // Past the end of an unfinished history, a replay warns that it has no activities. That is no failure.
  const logging = { forward: {}, filter: { core: 'ERROR', other: 'ERROR' } } as const;
  Runtime.install({ logger: new DefaultLogger('ERROR'), telemetryOptions: { logging }, shutdownSignals: [] });
  const outcome = { failures: [] as string[], count: 0 };
  const keys = await readEngineKeys(stage.home);
  async function replayFrom(address: string): Promise<void> {
    const connection = await Connection.connect({ address, connectTimeout: '1 minute' });
    for await (const { workflowId, error } of replay(
      new Client({ connection }).workflow.list().intoHistories(),
      keys,
    )) {
      outcome.count++;
      if (error) outcome.failures.push(`${workflowId}: ${error.message}`);
    }
    await connection.close();
  }
  const unread = (home: Home) => (error: unknown) =>
    outcome.failures.push(`those in ${home.engine} could not be read: ${messageOf(error)}`);
  await replayFrom(await stage.address()).catch(unread(stage.home));
  for (const name of existsSync(lostHomes(stage)) ? readdirSync(lostHomes(stage)) : []) {
    const home = homeAt(join(lostHomes(stage), name));
    await withServer(stage, home, replayFrom).catch(unread(home));
  }
  if (outcome.count === 0) outcome.failures.push('no history was found');
  return outcome;
}

/** `keys` are needed for the histories of an embedded server. */
export function replay(histories: ReplayHistoriesIterable, keys?: EngineKeys): AsyncIterable<ReplayResult> {
  return Worker.runReplayHistories(buildWorkerEncryption(keys), histories);
}

async function withServer(stage: Stage, home: Home, use: (address: string) => Promise<void>): Promise<void> {
  const record = (await readState(stage.home))?.orders.server;
  if (!record) throw new Error('The engine has stopped, so its Temporal program is not known.');
  const port = await freePort();
  const [program = '', ...args] = serverCommand(home, { ...record, port, httpPort: 0, metricsPort: 0 });
  const log = openSync(join(home.engine, 'server.log'), 'a');
  const server = spawn(program, args, { stdio: ['ignore', log, log] });
  closeSync(log);
  const ended = once(server, 'exit');
  const stop = (): void => void server.kill('SIGKILL');
  process.once('exit', stop);
  await use(`127.0.0.1:${port}`).finally(stop);
  process.off('exit', stop);
  await ended;
}
