import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { messageOf, OncelyError } from '../contracts/errors.ts';
import { createFile } from './durable-file.ts';

/** Where one home keeps each kind of state. */
export interface Home {
  root: string;
  config: string;
  store: string;
  runs: string;
  staged: string;
  /** Tokens and environments of executions in flight. */
  secrets: string;
  engine: string;
  logs: string;
}

/** Who asks for something: their home, their working folder and their environment. */
export interface Caller {
  home: Home;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const platform = envPaths('oncely', { suffix: '' });

/** Downloaded programs, shared by all homes. */
export const CACHE_FOLDER: string = platform.cache;

export function homeAt(folder: string = process.env.ONCELY_HOME || platform.data): Home {
  const root = resolve(folder);
  return {
    root,
    config: join(root, 'config.json'),
    store: join(root, 'store.db'),
    runs: join(root, 'runs'),
    staged: join(root, 'staged'),
    secrets: join(root, 'secrets'),
    engine: join(root, 'engine'),
    logs: join(root, 'logs'),
  };
}

export function createHome(home: Home): void {
  try {
    for (const folder of [home.runs, home.staged, home.secrets, home.engine, home.logs]) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    }
    chmodSync(home.root, 0o700);
  } catch (cause) {
    throw new OncelyError(
      'storage',
      `Cannot use ${home.root} as oncely's home (${messageOf(cause)}). Set ONCELY_HOME to a folder that you own.`,
      { cause },
    );
  }
}

/** The task queue that only this home's workers poll, as only they can see its folders and processes. */
export async function hostQueue(home: Home): Promise<string> {
  return `oncely-host-${await homeId(home)}`;
}

/** False for a request that is tied to another home's task queue, as a command or a work is. */
export async function isOnThisHost(home: Home, { queue }: { queue?: string }): Promise<boolean> {
  return queue === undefined || queue === (await hostQueue(home));
}

/** A random name that stays with the home, for task queues that only its own workers may serve. */
export async function homeId(home: Home): Promise<string> {
  const path = join(home.root, 'id');
  if (!existsSync(path)) {
    createHome(home);
    await createFile(path, randomBytes(6).toString('hex'));
  }
  return readFile(path, 'utf8');
}
