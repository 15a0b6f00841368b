/** The files in a home's `engine` folder. */
import { join } from 'node:path';
import { readRecord, replaceFile } from '../home/durable-file.ts';
import type { Home } from '../home/home.ts';
import { type Identity, isRunning } from '../processes/identity.ts';

/** What the keeper is to keep running. The command that starts it passes this as its argument. */
export interface KeeperConfig {
  /** A digest of the build and the settings. A command that finds another one replaces keeper and worker. */
  setup: string;
  /** Left out for an outside service. */
  server?: ServerRecord;
  worker: boolean;
}

/** Which program writes this home's database, and its ports. It outlasts `oncely down`. */
export interface ServerRecord {
  program: string;
  version: string;
  port: number;
  /** The keeper's, which guards the Web UI. */
  uiPort: number;
  httpPort?: number;
  /** The only `Host` that the HTTP port answers. It is a secret, so no web page can send it. */
  httpHost?: string;
  /** The keeper chooses these two at each start. The server has a Web UI only while that is in use. */
  metricsPort?: number;
  webUiPort?: number;
}

/** Written by the keeper alone, and removed by `oncely down`. */
export interface EngineState {
  orders: KeeperConfig;
  keeper: Identity;
  server?: Identity;
  worker?: Identity;
  /** The worker's PID once it polls, and the server's once it listens. */
  ready: { server?: number; worker?: number };
  /** Which of them last ended before it was ready, and when. */
  failure?: { of: 'server' | 'worker'; at: number; said: string };
}

/** The keeper's second argument when the worker starts it. No command has then prepared the server's database and ports. */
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
