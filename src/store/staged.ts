/**
 * Tracks which staged files are in use. A staged file is oncely's own copy of a document or an attachment. Anything
 * that needs the file, such as a run, is called a holder. A file is deleted when its last holder releases it.
 */

import { createReadStream, existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { OncelyError } from '../contracts/errors.ts';
import type { StagedFile } from '../contracts/issue.ts';
import { replaceFile } from '../home/durable-file.ts';
import { type Bytes, storedFileName, sweepDrafts, writeStaged } from '../home/staged-files.ts';
import type { Store } from './store.ts';

const CHUNK_BYTES = 1024 * 1024;
const ABANDONED_MS = 24 * 3600_000;

/**
 * The prefix for holders that are never cleaned up automatically. Any other holder is normally the ID of a row in the
 * `executions` table, and is cleaned up if there is no such row.
 */
export const LASTING_HOLDER = '@';

export function stage(store: Store, holder: string, name: string, content: Bytes): Promise<StagedFile> {
  return writeStaged(store.home, name, content, async (file, draft) => {
    // The holder is recorded before the file is put in place, so that a concurrent clean-up cannot delete the file.
    await hold(store, holder, [file]);
    if (store.shared) await share(store, storedFileName(file), draft);
  });
}

/**
 * Returns the path of a staged file on this machine. If several machines share the database, the file is first
 * downloaded from the database if needed.
 */
export async function stagedPath(store: Store, file: StagedFile): Promise<string> {
  const path = join(store.home.staged, storedFileName(file));
  if (!existsSync(path)) await replaceFile(path, sharedBytes(store, file));
  return path;
}

/**
 * Works like `stagedPath`, but first checks that the file has a holder, and throws if it has none. Use it when the
 * file's details come from a caller.
 */
export async function heldPath(store: Store, file: StagedFile): Promise<string> {
  if (await isHeld(store, storedFileName(file))) return stagedPath(store, file);
  throw new OncelyError('not_found', `oncely holds no copy of ${file.name}.`);
}

/**
 * Records that `holder`, such as an execution, needs these files. The transaction keeps `release` from deleting one of
 * them at the same moment.
 */
export function hold(store: Store, holder: string, files: StagedFile[]): Promise<void> {
  return store.atomically(async () => {
    for (const file of files)
      await store.insert('staged_holds', { blob: storedFileName(file), holder, held_at: Date.now() });
  });
}

export async function handOver(store: Store, from: string, to: string): Promise<void> {
  await store.query('update staged_holds set holder = ? where holder = ?', to, from);
}

/** Releases all of a holder's files except `keep`, and deletes those that have no other holder. */
export async function release(store: Store, holder: string, keep: StagedFile[] = []): Promise<void> {
  const kept = new Set(keep.map(storedFileName));
  for (const blob of await store.column('select blob from staged_holds where holder = ?', holder)) {
    if (kept.has(blob)) continue;
    await store.atomically(async () => {
      await store.query('delete from staged_holds where blob = ? and holder = ?', blob, holder);
      if (await isHeld(store, blob)) return;
      await store.query('delete from staged_chunks where blob = ?', blob);
      await rm(join(store.home.staged, blob), { force: true });
    });
  }
}

/** Deletes the files left behind by clients that died after copying them, but before saving their request. */
export async function sweepStaged(store: Store, before: number = Date.now() - ABANDONED_MS): Promise<void> {
  const text = `select distinct holder from staged_holds
    where held_at < ? and holder not like '${LASTING_HOLDER}%' and holder not in (select id from executions)`;
  for (const holder of await store.column(text, before)) await release(store, holder);

  await sweepDrafts(store.home, before);
}

/** Copies a file into the shared database, because workers on other machines cannot read this machine's disk. */
async function share(store: Store, blob: string, path: string): Promise<void> {
  let position = 0;
  for await (const bytes of createReadStream(path, { highWaterMark: CHUNK_BYTES }))
    await store.insert('staged_chunks', { blob, position: position++, bytes });
}

async function* sharedBytes(store: Store, file: StagedFile): AsyncIterable<Buffer> {
  for (let position = 0, size = 0; size < file.size; position++) {
    const text = 'select bytes from staged_chunks where blob = ? and position = ?';
    const chunk = await store.first<{ bytes: Buffer }>(text, storedFileName(file), position);
    if (!chunk)
      throw new OncelyError('missing_file', `The staged copy of ${file.name} is gone. File it again.`);
    size += chunk.bytes.length;
    yield chunk.bytes;
  }
}

const isHeld = async (store: Store, blob: string): Promise<boolean> =>
  (await store.first('select 1 from staged_holds where blob = ? limit 1', blob)) !== undefined;
