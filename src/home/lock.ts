import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../contracts/errors.ts';

const POLL_MS = 40;

/**
 * Takes a file lock without waiting. It returns the function that releases the lock, or undefined if the lock is taken.
 * Node.js has no flock, so this uses SQLite's exclusive lock on an empty database, which the kernel releases if the
 * holder dies.
 */
export async function tryLock(path: string): Promise<(() => void) | undefined> {
  const { default: Database } = await import('better-sqlite3');
  const database = new Database(path, { timeout: 0 });
  try {
    database.pragma('journal_mode = MEMORY');
    database.exec('begin exclusive');
    return () => void database.close();
  } catch (error) {
    database.close();
    if (codeOf(error) === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}

export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  for (; ; await sleep(POLL_MS * (1 + Math.random()))) {
    const unlock = await tryLock(path);
    if (unlock) return work().finally(unlock);
  }
}
