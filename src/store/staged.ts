/** Who holds each staged file. A file is deleted when its last holder lets go. */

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

/** A holder is an execution's ID, or a name that starts with this and holds its files until it lets go. */
export const LASTING_HOLDER = '@';

export function stage(store: Store, holder: string, name: string, content: Bytes): Promise<StagedFile> {
  return writeStaged(store.home, name, content, async (file, draft) => {
    // The hold comes first, so that no clean-up can take the file from under it.
    await hold(store, holder, [file]);
    if (store.shared) await share(store, storedFileName(file), draft);
  });
}

/** Where the bytes are on this machine. */
export async function stagedPath(store: Store, file: StagedFile): Promise<string> {
  const path = join(store.home.staged, storedFileName(file));
  if (!existsSync(path)) await replaceFile(path, sharedBytes(store, file));
  return path;
}

/** The same for a file that a caller names, which may be none of the store's. */
export async function heldPath(store: Store, file: StagedFile): Promise<string> {
  const { rows } = await store.query(
    'select 1 from staged_holds where blob = ? limit 1',
    storedFileName(file),
  );
  if (rows.length > 0) return stagedPath(store, file);
  throw new OncelyError('not_found', `oncely holds no copy of ${file.name}.`);
}

/** A transaction, so that it cannot come between a release's look for holders and its deletion. */
export function hold(store: Store, holder: string, files: StagedFile[]): Promise<void> {
  const text = 'insert into staged_holds (blob, holder, held_at) values (?, ?, ?) on conflict do nothing';
  return store.atomically(async () => {
    for (const file of files) await store.query(text, storedFileName(file), holder, Date.now());
  });
}

export async function handOver(store: Store, from: string, to: string): Promise<void> {
  await store.query('update staged_holds set holder = ? where holder = ?', to, from);
}

/** Lets go of all of a holder's files but `keep`, and deletes those that nothing else holds. */
export async function release(store: Store, holder: string, keep: StagedFile[] = []): Promise<void> {
  const held = await store.query<{ blob: string }>('select blob from staged_holds where holder = ?', holder);
  const kept = new Set(keep.map(storedFileName));
  for (const { blob } of held.rows) {
    if (kept.has(blob)) continue;
    await store.atomically(async () => {
      await store.query('delete from staged_holds where blob = ? and holder = ?', blob, holder);
      if ((await store.query('select 1 from staged_holds where blob = ? limit 1', blob)).rows.length > 0)
        return;
      await store.query('delete from staged_chunks where blob = ?', blob);
      await rm(join(store.home.staged, blob), { force: true });
    });
  }
}

/** Removes what a client that died before its execution began left behind. */
export async function sweepStaged(store: Store, before: number = Date.now() - ABANDONED_MS): Promise<void> {
  const text = `select distinct holder from staged_holds
    where held_at < ? and holder not like '${LASTING_HOLDER}%' and holder not in (select id from executions)`;
  for (const { holder } of (await store.query<{ holder: string }>(text, before)).rows)
    await release(store, holder);

  await sweepDrafts(store.home, before);
}

/** Workers on other machines cannot see this home's folder, so a shared store holds the bytes too. */
async function share(store: Store, blob: string, path: string): Promise<void> {
  let position = 0;
  for await (const bytes of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
    const text = 'insert into staged_chunks (blob, position, bytes) values (?, ?, ?) on conflict do nothing';
    await store.query(text, blob, position++, bytes);
  }
}

async function* sharedBytes(store: Store, file: StagedFile): AsyncIterable<Buffer> {
  for (let position = 0, size = 0; size < file.size; position++) {
    const text = 'select bytes from staged_chunks where blob = ? and position = ?';
    const [chunk] = (await store.query<{ bytes: Buffer }>(text, storedFileName(file), position)).rows;
    if (!chunk)
      throw new OncelyError('missing_file', `The staged copy of ${file.name} is gone. File it again.`);
    size += chunk.bytes.length;
    yield chunk.bytes;
  }
}
