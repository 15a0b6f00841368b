/** Who holds each staged file. A file is deleted when its last holder lets go. */

import { createReadStream, existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { OncelyError } from '../contracts/errors.ts';
import type { StagedFile } from '../contracts/issue.ts';
import { replaceFile } from '../home/durable-file.ts';
import { type Bytes, blobOf, sweepDrafts, writeStaged } from '../home/staged-files.ts';
import type { Store } from './store.ts';

interface Tables {
  staged_holds: { blob: string; holder: string; held_at: number };
  /** Used only by a shared store, whose workers cannot see each other's folders. */
  staged_chunks: { blob: string; position: number; bytes: Buffer };
  executions: { id: string };
}

const CHUNK_BYTES = 1024 * 1024;
const ABANDONED_MS = 24 * 3600_000;

/** A holder is an execution's ID, or a name that starts with this and holds its files until it lets go. */
export const LASTING_HOLDER = '@';

export function stage(store: Store, holder: string, name: string, content: Bytes): Promise<StagedFile> {
  return writeStaged(store.home, name, content, async (file, draft) => {
    // The hold comes first, so that no clean-up can take the file from under it.
    await hold(store, holder, [file]);
    if (store.shared) await share(store, blobOf(file), draft);
  });
}

/** Where the bytes are on this machine. */
export async function stagedPath(store: Store, file: StagedFile): Promise<string> {
  const path = join(store.home.staged, blobOf(file));
  if (!existsSync(path)) await replaceFile(path, sharedBytes(store, file));
  return path;
}

export async function hold(store: Store, holder: string, files: StagedFile[]): Promise<void> {
  for (const file of files) {
    await store
      .db<Tables>()
      .insertInto('staged_holds')
      .values({ blob: blobOf(file), holder, held_at: Date.now() })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

export async function handOver(store: Store, from: string, to: string): Promise<void> {
  await store
    .db<Tables>()
    .updateTable('staged_holds')
    .set({ holder: to })
    .where('holder', '=', from)
    .execute();
}

/** Lets go of all of a holder's files but `keep`, and deletes those that nothing else holds. */
export async function release(store: Store, holder: string, keep: StagedFile[] = []): Promise<void> {
  const held = await store
    .db<Tables>()
    .selectFrom('staged_holds')
    .select('blob')
    .where('holder', '=', holder)
    .execute();
  const kept = new Set(keep.map(blobOf));
  for (const { blob } of held) {
    if (kept.has(blob)) continue;
    await store.atomically(async () => {
      const db = store.db<Tables>();
      await db.deleteFrom('staged_holds').where('blob', '=', blob).where('holder', '=', holder).execute();
      if (
        await db
          .selectFrom('staged_holds')
          .select('blob')
          .where('blob', '=', blob)
          .limit(1)
          .executeTakeFirst()
      )
        return;
      await db.deleteFrom('staged_chunks').where('blob', '=', blob).execute();
      await rm(join(store.home.staged, blob), { force: true });
    });
  }
}

/** Removes what a client that died before its execution began left behind. */
export async function sweepStaged(store: Store, before: number = Date.now() - ABANDONED_MS): Promise<void> {
  const db = store.db<Tables>();
  const abandoned = await db
    .selectFrom('staged_holds')
    .select('holder')
    .distinct()
    .where('held_at', '<', before)
    .where('holder', 'not like', `${LASTING_HOLDER}%`)
    .where('holder', 'not in', db.selectFrom('executions').select('id'))
    .execute();
  for (const { holder } of abandoned) await release(store, holder);

  await sweepDrafts(store.home, before);
}

async function share(store: Store, blob: string, path: string): Promise<void> {
  let position = 0;
  for await (const bytes of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
    await store
      .db<Tables>()
      .insertInto('staged_chunks')
      .values({ blob, position: position++, bytes })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

async function* sharedBytes(store: Store, file: StagedFile): AsyncIterable<Buffer> {
  for (let position = 0, size = 0; size < file.size; position++) {
    const chunk = await store
      .db<Tables>()
      .selectFrom('staged_chunks')
      .select('bytes')
      .where('blob', '=', blobOf(file))
      .where('position', '=', position)
      .executeTakeFirst();
    if (!chunk)
      throw new OncelyError('missing_file', `The staged copy of ${file.name} is gone. File it again.`);
    size += chunk.bytes.length;
    yield chunk.bytes;
  }
}
