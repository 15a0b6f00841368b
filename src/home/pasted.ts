/**
 * Keeps copies of the images that a user pasted into an agent's prompt. A copy is looked up by the image's original
 * path.
 */
import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../contracts/digest.ts';
import type { Home } from './home.ts';

const KEPT_MS = 30 * 24 * 3600_000;

/**
 * Returns the folder with the copies. They are kept in files, not in the database, because the original paths make
 * sense only on this machine. Files are also quicker to reach for `oncely hook`, which runs before every prompt.
 */
const pastedFolder = (home: Home): string => join(home.root, 'pasted');

export function findPasted(home: Home, original: string): { path: string; keptAt: number } | undefined {
  const path = join(pastedFolder(home), digest(original));
  const keptAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return keptAt > Date.now() - KEPT_MS ? { path, keptAt } : undefined;
}

export async function keepPasted(
  home: Home,
  original: string,
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<void> {
  const { replaceFile } = await import('./durable-file.ts');
  mkdirSync(pastedFolder(home), { recursive: true, mode: 0o700 });
  await replaceFile(join(pastedFolder(home), digest(original)), bytes);
}

/** Deletes the entries of `folder` that have not changed for 30 days. */
export function sweepFolder(folder: string): void {
  if (!statSync(folder, { throwIfNoEntry: false })) return;
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const changedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (changedAt < Date.now() - KEPT_MS) rmSync(path, { recursive: true, force: true });
  }
}

export const sweepPasted = (home: Home): void => sweepFolder(pastedFolder(home));
