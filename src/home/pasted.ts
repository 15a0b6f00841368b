/** Copies of images that a person pasted into an agent's prompt, found again by the path that they had. */
import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../contracts/digest.ts';
import type { Home } from './home.ts';

const KEPT_MS = 30 * 24 * 3600_000;

/** Plain files and not the database: a path means something on this machine only, and the hook must be quick. */
const folderOf = (home: Home): string => join(home.root, 'pasted');

export function findPasted(home: Home, original: string): { path: string; keptAt: number } | undefined {
  const path = join(folderOf(home), digest(original));
  const keptAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return keptAt > Date.now() - KEPT_MS ? { path, keptAt } : undefined;
}

export async function keepPasted(
  home: Home,
  original: string,
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<void> {
  const { replaceFile } = await import('./durable-file.ts');
  mkdirSync(folderOf(home), { recursive: true, mode: 0o700 });
  await replaceFile(join(folderOf(home), digest(original)), bytes);
}

/** Removes whatever in the folder was last changed longer ago than pasted images are kept. */
export function sweepFolder(folder: string): void {
  if (!statSync(folder, { throwIfNoEntry: false })) return;
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const changedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (changedAt < Date.now() - KEPT_MS) rmSync(path, { recursive: true, force: true });
  }
}

export const sweepPasted = (home: Home): void => sweepFolder(folderOf(home));
