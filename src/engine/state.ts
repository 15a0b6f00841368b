/**
 * The files in the `engine` folder, which record the background processes: the Temporal server, the worker, and the
 * keeper that restarts them.
 */
import { join } from 'node:path';
import { readRecord, replaceFile } from '../home/durable-file.ts';
import type { Home } from '../home/home.ts';
import { type Identity, isRunning } from '../processes/identity.ts';

/** Which processes the keeper must keep running. It gets this as JSON in its first argument. */
export interface KeeperConfig {
  /**
   * A hash of the oncely build and its settings. Each oncely command computes the same hash for itself. If the two
   * differ, the command replaces the keeper and the worker.
   */
  setup: string;
  /** This is absent when an external Temporal service is used. */
  server?: ServerRecord;
  worker: boolean;
}

/** The Temporal program that last wrote the database, and the server's ports. This is kept after `oncely down`. */
export interface ServerRecord {
  program: string;
  version: string;
  /** The ID of the keys that encrypt the database's histories. Releases before 0.3.0 did not encrypt them. */
  keyId?: string;
  port: number;
  /** The port at which the keeper serves the user's own Temporal clients (see gateway.ts). */
  gatewayPort?: number;
  /** The port of the keeper's proxy in front of Temporal's Web UI. */
  uiPort: number;
  httpPort?: number;
  /** The only `Host` header that the server's HTTP API accepts. It is random and secret, so no web page can send it. */
  httpHost?: string;
  /**
   * The keeper chooses these two ports at each start of the server. `webUiPort` is set only while somebody uses the Web
   * UI.
   */
  metricsPort?: number;
  webUiPort?: number;
}

/** The content of `state.json`. Only the keeper writes it, and `oncely down` removes it. */
export interface EngineState {
  orders: KeeperConfig;
  keeper: Identity;
  server?: Identity;
  worker?: Identity;
  /** The PID of each process, set once it is ready: when the server listens, and when the worker polls for tasks. */
  ready: { server?: number; worker?: number };
  /** The last failed start: which process it was, when it exited, and its last log message. */
  failure?: { of: 'server' | 'worker'; at: number; said: string };
}

/**
 * The flag that the worker passes when it restarts a dead keeper. With this flag, the keeper prepares the server's
 * database and ports. Without it, the oncely command that started the keeper has already done so.
 */
export const RESTARTED_BY_WORKER = '--restarted';

export const engineFile = (home: Home, name: string): string => join(home.engine, name);

export const readState = (home: Home): Promise<EngineState | undefined> =>
  readRecord(engineFile(home, 'state.json'));

export const writeState = (home: Home, state: EngineState): Promise<void> =>
  replaceFile(engineFile(home, 'state.json'), JSON.stringify(state));

export function isReady(state: EngineState): boolean {
  const up = (role: 'server' | 'worker'): boolean =>
    !state.orders[role] || (state.ready[role] === state[role]?.pid && isRunning(state[role]));
  return isRunning(state.keeper) && up('server') && up('worker');
}
