/**
 * Writes staged files, which are oncely's own copies of input documents and attachments. Each is named by the hash of
 * its content.
 */
import { createHash } from 'node:crypto';
import { readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { StagedFile } from '../contracts/issue.ts';
import { DRAFT_PREFIX, withDraft } from './durable-file.ts';
import type { Home } from './home.ts';

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/**
 * Returns a staged file's name on disk: its hash, plus the original extension so that viewers and agents know its type.
 */
export function storedFileName({ name, sha256 }: StagedFile): string {
  return sha256 + (/\.[a-z0-9]{1,8}$/.exec(name.toLowerCase())?.[0] ?? '');
}

/**
 * Copies `content` into the folder of staged files. The bytes first go to a temporary file. The callback `register`
 * gets that file's path, and afterwards the file is given its final name.
 */
export function writeStaged(
  home: Home,
  name: string,
  content: Bytes,
  register: (file: StagedFile, draft: string) => Promise<void>,
): Promise<StagedFile> {
  const hash = createHash('sha256');
  let size = 0;
  async function* measured(): AsyncIterable<Uint8Array> {
    for await (const chunk of content) {
      hash.update(chunk);
      size += chunk.length;
      yield chunk;
    }
  }
  return withDraft(home.staged, measured(), async (draft) => {
    const file = { name, sha256: hash.digest('hex'), size };
    await register(file, draft);
    await rename(draft, join(home.staged, storedFileName(file)));
    return file;
  });
}

/** Deletes leftover temporary files that were last changed before this time. */
export async function sweepDrafts(home: Home, before: number): Promise<void> {
  for (const name of await readdir(home.staged)) {
    if (!name.startsWith(DRAFT_PREFIX)) continue;
    const path = join(home.staged, name);
    const written = await stat(path).then(
      ({ mtimeMs }) => mtimeMs,
      () => before,
    );
    if (written < before) await rm(path, { force: true });
  }
}
