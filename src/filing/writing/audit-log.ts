/**
 * Writes a run's audit log file. Each line is first stored in the database, in the same transaction as the result that
 * it reports. The line's offset in the file is stored too. A line is always written at that offset, so writing it
 * again never duplicates it.
 */

import { constants, existsSync } from 'node:fs';
import { type FileHandle, lstat, open } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, OncelyError } from '../../contracts/errors.ts';
import { createFile } from '../../home/durable-file.ts';
import type { Home } from '../../home/home.ts';
import { firstLine, lineBefore, readLines } from '../../store/audit-lines.ts';
import type { Store } from '../../store/store.ts';

export function logPath(home: Home, run: string): string {
  return join(home.runs, `${run}.jsonl`);
}

/**
 * Opens or creates the log file, repairs any damage, and calls `work`. `work` is passed a function that appends new
 * lines and flushes them to disk. The log's first line must already be in the database. Only the end of the file is
 * checked for damage, unless `whole` is set.
 */
export async function withLog<T>(
  store: Store,
  run: string,
  work: (flush: () => Promise<void>) => Promise<T>,
  whole = false,
): Promise<T> {
  const file = await reserve(store, run);
  try {
    // Lines that are in the file but not in the database are cut off as damage. But when a run's workflow was lost,
    // its last lines reach the file just before the database commits them. Running this check in a transaction makes
    // it wait for that commit.
    let written = await store.atomically(() => intactLength(store, run, file));
    if (whole) written = Math.min(written, await firstDamage(store, run, file));
    const flush = async (): Promise<void> => {
      for await (const lines of readLines(store, run, written)) {
        const bytes = Buffer.from(lines.map(({ line }) => line).join(''));
        for (let done = 0; done < bytes.length; ) {
          done += (await file.write(bytes, done, bytes.length - done, written + done)).bytesWritten;
        }
        await file.datasync();
        written += bytes.length;
      }
    };
    await flush();
    return await work(flush);
  } finally {
    await file.close();
  }
}

/** Brings the file up to date, and repairs it wherever it differs from the store. */
export function flushLog(store: Store, run: string): Promise<void> {
  return withLog(store, run, async () => {}, true);
}

/**
 * Opens the log file, creating it if needed. Throws if its name is taken by a symlink or by a file that is not this
 * run's log.
 */
async function reserve(store: Store, run: string): Promise<FileHandle> {
  const path = logPath(store.home, run);
  const line = await firstLine(store, run);
  if (!existsSync(path)) await createFile(path, line);
  const taken = (by: string): OncelyError =>
    new OncelyError(
      'log_unsafe',
      `${path} is ${by}. It was left as it is. Move it away, then: oncely retry ${run}`,
    );
  const kind = await lstat(path);
  if (!kind.isFile()) throw taken(kind.isSymbolicLink() ? 'a symlink' : 'not a file');

  const file = await open(path, constants.O_RDWR | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
    (error: unknown) => {
      throw codeOf(error) === 'EACCES' || codeOf(error) === 'ELOOP' ? taken("not this run's log") : error;
    },
  );
  if (await holds(file, line, 0)) return file;
  await file.close();
  throw taken("not this run's log");
}

/** Removes an incomplete last line from the file, and returns the length of what is left. */
async function intactLength(store: Store, run: string, file: FileHandle): Promise<number> {
  const { size } = await file.stat();
  for (let length = size; ; ) {
    const { end_offset: end, line } = await lineBefore(store, run, length);
    length = end - Buffer.byteLength(line);
    if (!(await holds(file, line, length))) continue;
    if (end < size) await file.truncate(end);
    return end;
  }
}

async function firstDamage(store: Store, run: string, file: FileHandle): Promise<number> {
  let offset = 0;
  for await (const lines of readLines(store, run)) {
    const text = lines.map(({ line }) => line).join('');
    if (!(await holds(file, text, offset))) break;
    offset += Buffer.byteLength(text);
  }
  return offset;
}

async function holds(file: FileHandle, line: string, offset: number): Promise<boolean> {
  const expected = Buffer.from(line);
  const { buffer } = await file.read(Buffer.alloc(expected.length), 0, expected.length, offset);
  return buffer.equals(expected);
}
