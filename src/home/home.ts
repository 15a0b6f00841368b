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

/** A random name that stays with the home, for task queues that only its own workers may serve. */
export async function homeId(home: Home): Promise<string> {
  const path = join(home.root, 'id');
  if (!existsSync(path)) await createFile(path, randomBytes(6).toString('hex'));
  return readFile(path, 'utf8');
}
