import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { messageOf, OncelyError } from '../contracts/errors.ts';
import { createFile } from './durable-file.ts';

/**
 * The paths inside oncely's data folder. That folder is called the "home" (ONCELY_HOME), and holds all of a user's
 * oncely state.
 */
export interface Home {
  root: string;
  config: string;
  store: string;
  runs: string;
  staged: string;
  /** The folder with the tokens and environment variables that unfinished executions need. */
  secrets: string;
  engine: string;
  logs: string;
  /** The file with the access key of the web page that `oncely open` serves. It exists only while the page is in use. */
  pageKey: string;
  /** The file with the default key for signing webhooks. A channel may set a secret of its own instead. */
  webhookSecret: string;
}

/** The context of whoever makes a request: their oncely data folder, their working folder and their environment. */
export interface Caller {
  home: Home;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const platform = envPaths('oncely', { suffix: '' });

/** The folder for downloaded programs. If a user has several oncely data folders, they all share it. */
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
    pageKey: join(root, 'engine', 'page.key'),
    webhookSecret: join(root, 'webhook-secret'),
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

/**
 * Returns the name of this data folder's own task queue, which no other installation's worker polls. Activities that
 * need this machine's files or processes run on that queue.
 */
export async function hostQueue(home: Home): Promise<string> {
  return `oncely-host-${await homeId(home)}`;
}

/**
 * Returns true if this machine may run a stored request. It returns false if the request names the task queue of
 * another oncely installation.
 */
export async function isOnThisHost(home: Home, { queue }: { queue?: string }): Promise<boolean> {
  return queue === undefined || queue === (await hostQueue(home));
}

/**
 * Returns this data folder's random ID, and creates the ID on first use. It makes the names of this installation's
 * task queues unique.
 */
export async function homeId(home: Home): Promise<string> {
  const path = join(home.root, 'id');
  if (!existsSync(path)) {
    createHome(home);
    await createFile(path, randomBytes(6).toString('hex'));
  }
  return readFile(path, 'utf8');
}
