import { randomUUID } from 'node:crypto';
import { link, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { tolerateSystemError } from '../contracts/errors.ts';

export type Content = Parameters<typeof writeFile>[1];

export const DRAFT_PREFIX = '.draft-';

/**
 * Writes `content` to a temporary file in `folder` and syncs it to disk. The callback `place` must then give the file
 * its real name. That way no reader ever sees a half-written file.
 */
export async function withDraft<T>(
  folder: string,
  content: Content,
  place: (draft: string) => Promise<T>,
): Promise<T> {
  const draft = join(folder, DRAFT_PREFIX + randomUUID());
  try {
    await writeFile(draft, content, { flag: 'wx', mode: 0o600, flush: true });
    const placed = await place(draft);
    const handle = await open(folder);
    await handle.sync().finally(() => handle.close());
    return placed;
  } finally {
    await rm(draft, { force: true });
  }
}

export function replaceFile(path: string, content: Content): Promise<void> {
  return withDraft(dirname(path), content, (draft) => rename(draft, path));
}

/** Creates a file atomically. If the path already exists, even as a symlink, this changes nothing and returns false. */
export async function createFile(path: string, content: Content): Promise<boolean> {
  const place = (draft: string): Promise<true> => link(draft, path).then(() => true);
  return (await withDraft(dirname(path), content, place).catch(tolerateSystemError('EEXIST'))) ?? false;
}

/** Reads a JSON file that oncely wrote, or returns undefined if the file does not exist. */
export async function readRecord<T>(path: string): Promise<T | undefined> {
  const text = await readFile(path, 'utf8').catch(tolerateSystemError('ENOENT'));
  return text === undefined ? undefined : JSON.parse(text);
}
