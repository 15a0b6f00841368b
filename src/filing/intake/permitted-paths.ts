/**
 * Decides which file to read for a path: the file itself, or the stored copy of a pasted image. It refuses paths
 * outside the permitted folder.
 */

import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, sep } from 'node:path';
import { notAllowed } from '../../contracts/errors.ts';
import type { Home } from '../../home/home.ts';
import { findPasted } from '../../home/pasted.ts';
import type { Input } from './request.ts';

export async function locate(path: string, { home, within }: Input): Promise<string> {
  const pasted = (): string | undefined => home && findPasted(home, path)?.path;
  const permitted = within === undefined ? path : await confined(path, within, home);
  if (permitted) return existsSync(permitted) ? permitted : (pasted() ?? permitted);
  const copy = pasted();
  if (copy) return copy;
  // The message is the same whether or not the file exists, so that it reveals nothing about files outside the project.
  throw notAllowed(
    `${path} is neither a file of the project ${within} nor a pasted image. The user can file it with: oncely file`,
  );
}

/**
 * Returns the path with its symlinks resolved, or undefined if the result is outside `folder`. oncely's own data
 * folder (`home`) holds tokens. So if `home` is inside `folder`, its files still count as outside.
 */
export async function confined(path: string, folder: string, home?: Home): Promise<string | undefined> {
  const [real, root] = [await resolveLinks(path), await resolveLinks(folder)];
  if (holds(root, await resolveLinks(homedir()))) {
    throw notAllowed(
      `${folder} holds all of the user's files, so it cannot be a project. Start oncely in a project's folder.`,
    );
  }
  const own = home && (await resolveLinks(home.root));
  return holds(root, real) && !(own && holds(root, own) && holds(own, real)) ? real : undefined;
}

const holds = (folder: string, path: string): boolean => relative(folder, path).split(sep)[0] !== '..';

/** Resolves symlinks, even if the last parts of the path do not exist. */
function resolveLinks(path: string): Promise<string> {
  return realpath(path).catch(async () => join(await resolveLinks(dirname(path)), basename(path)));
}
