/**
 * Copies attachments into oncely's own storage. An attachment is a file that the user names, or one that a document
 * mentions.
 */

import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { isOncelyError, OncelyError } from '../../contracts/errors.ts';
import type { StagedFile } from '../../contracts/issue.ts';
import { ATTACHMENT_LIMIT, type Keep, mediaSuffix, withFile } from './files.ts';
import { locate } from './permitted-paths.ts';
import type { Input } from './request.ts';

/** The result of attaching a file: its copy, or its name if it could not be read or may not be attached. */
export type Attached = { file: StagedFile } | { missing: string } | { refused: string };

export function resolvePath(written: string, folder: string): string {
  return resolve(folder, written.replace(/^~(?=\/|$)/, homedir));
}

/**
 * Copies a file as an attachment. A file that the user named is `trusted`, and may be of any type. One that a document
 * only mentions must be an image or a video.
 */
export async function copyAttachment(
  path: string,
  trusted: boolean,
  input: Input,
  keep: Keep,
): Promise<Attached> {
  const name = basename(path);
  try {
    const pipes = trusted && input.within === undefined;
    return await withFile(await locate(path, input), pipes, async ({ head, read }) =>
      trusted || (await mediaSuffix(head))
        ? { file: await keep(name, read(ATTACHMENT_LIMIT)) }
        : { refused: name },
    );
  } catch (error) {
    if (!isOncelyError(error, 'missing_file', 'not_allowed')) throw error;
    if (input.allowMissing) return { missing: name };
    if (error.code === 'not_allowed') throw error;
    throw new OncelyError(
      'missing_file',
      `${error.message} Nothing was filed. Give the file again, or go on without it with --allow-missing.`,
    );
  }
}
