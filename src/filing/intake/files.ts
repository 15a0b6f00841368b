/** Opens the user's files, checks their sizes, and stores copies of them. */

import { createHash } from 'node:crypto';
import { constants } from 'node:fs';
import { type FileHandle, open, stat } from 'node:fs/promises';
import { codeOf, messageOf, OncelyError } from '../../contracts/errors.ts';
import type { StagedFile } from '../../contracts/issue.ts';
import { LIMITS, type Limit, tooLarge, within } from '../../contracts/limits.ts';
import { oneLine } from '../../contracts/text.ts';
import type { Bytes } from '../../home/staged-files.ts';
import { stage } from '../../store/staged.ts';
import type { Store } from '../../store/store.ts';

/** Stores a copy of the bytes under a name. */
export type Keep = (name: string, bytes: Bytes) => Promise<StagedFile>;

export const SOURCE_LIMIT: Limit = { bytes: LIMITS.sourceBytes, advice: 'File it in parts.' };
export const ATTACHMENT_LIMIT: Limit = {
  bytes: LIMITS.attachmentBytes,
  advice: 'Shrink it, or link to it instead.',
};

/** The number of bytes that are needed to detect a file's type. */
const HEAD_BYTES = 4100;

const REASONS: Record<string, string> = {
  ENOENT: 'it does not exist',
  ENOTDIR: 'it does not exist',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
};

const reasonFor = (error: unknown): string => REASONS[codeOf(error) ?? ''] ?? messageOf(error);

export function keepInStore(store: Store, holder: string): Keep {
  return async (name, bytes) => {
    try {
      return await stage(store, holder, oneLine(name), bytes);
    } catch (cause) {
      if (cause instanceof OncelyError) throw cause;
      throw new OncelyError(
        'storage',
        `Cannot copy ${name} to ${store.home.staged}: ${reasonFor(cause)}. Nothing was filed. Fix that, and give the file again.`,
        { cause },
      );
    }
  };
}

/** Computes the size and hash of a file without storing it. A dry run uses this. */
export const keepNothing: Keep = async (name, bytes) => {
  const hash = createHash('sha256');
  let size = 0;
  for await (const chunk of bytes) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { name: oneLine(name), sha256: hash.digest('hex'), size };
};

export interface OpenFile {
  /** The first bytes of the file. Undefined for a pipe, which can be read only once. */
  head: Uint8Array | undefined;
  /**
   * Reads the content. A file that is over the limit is refused before it is read. A pipe is refused as soon as its
   * content exceeds the limit.
   */
  read(limit: Limit): Bytes;
}

/**
 * Opens a file and passes it to `use`. If `pipes` is true, the path may also be a pipe. Opening a pipe blocks until
 * there is a writer, so allow pipes only for paths from the command line.
 */
export async function withFile<T>(
  path: string,
  pipes: boolean,
  use: (file: OpenFile) => Promise<T>,
): Promise<T> {
  const unreadable = (cause: unknown): OncelyError =>
    new OncelyError('missing_file', `Cannot read ${path}: ${reasonFor(cause)}.`, { cause });
  let handle: FileHandle;
  try {
    const kind = await stat(path);
    if (kind.isDirectory()) throw Object.assign(new Error(), { code: 'EISDIR' });
    if (!kind.isFile() && !pipes) throw new Error('it is not a regular file');
    handle = await open(path, constants.O_RDONLY);
  } catch (cause) {
    throw unreadable(cause);
  }
  try {
    const kind = await handle.stat();
    const head = kind.isFile() ? await handle.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0) : undefined;
    return await use({
      head: head?.buffer.subarray(0, head.bytesRead),
      async *read(limit) {
        if (kind.size > limit.bytes) throw tooLarge(path, limit.bytes, limit.advice);
        try {
          yield* within(limit, path, handle.createReadStream({ autoClose: false }));
        } catch (cause) {
          throw cause instanceof OncelyError ? cause : unreadable(cause);
        }
      },
    });
  } finally {
    await handle.close();
  }
}

/** Returns the usual file extension if the bytes are an image or a video. The file's name is not considered. */
export async function mediaSuffix(head: Uint8Array | undefined): Promise<string | undefined> {
  // Some media formats start with two or three plain letters, which a text could start with too. So the bytes must look
  // binary.
  if (!head?.subarray(0, 1024).some((byte) => byte < 9)) return undefined;
  const { fileTypeFromBuffer } = await import('file-type');
  const type = await fileTypeFromBuffer(head.subarray(0, HEAD_BYTES)).catch(() => undefined);
  return type && /^(image|video)\//.test(type.mime) ? type.ext : undefined;
}
