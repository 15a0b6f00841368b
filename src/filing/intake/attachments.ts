/** Turns the files that a user names, and those that a document mentions, into staged attachments. */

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

export class Attachments {
  readonly #input: Input;
  readonly #keep: Keep;
  readonly #mentioned = new Map<string, Attached>();

  constructor(input: Input, keep: Keep) {
    this.#input = input;
    this.#keep = keep;
  }

  /** Attaches a file that the user named. It may be of any type. */
  named(path: string): Promise<Attached> {
    return this.#attach(path, true);
  }

  /** Attaches a file that a document mentions. Documents are untrusted, so the file must be an image or a video. */
  async mentioned(path: string): Promise<Attached> {
    const attached = this.#mentioned.get(path) ?? (await this.#attach(path, false));
    this.#mentioned.set(path, attached);
    return attached;
  }

  async #attach(path: string, trusted: boolean): Promise<Attached> {
    const name = basename(path);
    try {
      const pipes = trusted && this.#input.within === undefined;
      return await withFile(await locate(path, this.#input), pipes, async ({ head, read }) =>
        trusted || (await mediaSuffix(head))
          ? { file: await this.#keep(name, read(ATTACHMENT_LIMIT)) }
          : { refused: name },
      );
    } catch (error) {
      if (!isOncelyError(error, 'missing_file', 'not_allowed')) throw error;
      if (this.#input.allowMissing) return { missing: name };
      if (error.code === 'not_allowed') throw error;
      throw new OncelyError(
        'missing_file',
        `${error.message} Nothing was filed. Give the file again, or go on without it with --allow-missing.`,
      );
    }
  }
}
