/**
 * Support for Git LFS. git-lfs sends its requests to the address in a checkout's `.lfsconfig`, which an agent can
 * change. So objects are downloaded and uploaded only from the user's own checkout. In oncely's checkouts, git-lfs uses
 * only the objects that the repository already has.
 */
import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { findProgram } from '../../processes/find-program.ts';
import { type Git, succeeds } from './git.ts';

/** A larger object is not searched for secrets. */
const SEARCHED_BYTES = 16 * 1024 * 1024;

/** Gives the options for git in one of oncely's checkouts. They also serve a user who never ran `git lfs install`. */
export function listLfsOptions(env: NodeJS.ProcessEnv): string[] {
  const filter = [
    'filter.lfs.process=GIT_LFS_SKIP_SMUDGE=0 git-lfs filter-process',
    'filter.lfs.required=true',
  ];
  const offline = ['lfs.url=file:///dev/null', 'lfs.skipDownloadErrors=true'];
  return [...offline, ...(findProgram('git-lfs', env) ? filter : [])].flatMap((setting) => ['-c', setting]);
}

/** Downloads the objects of `commit` that the repository lacks. Returns a warning if git-lfs is not installed. */
export async function downloadLfsObjects(
  usersGit: Git,
  remote: string | undefined,
  commit: string,
): Promise<string | undefined> {
  const search = ['--quiet', '-E', '^[^#]*filter=lfs', commit, '--', ':(glob)**/.gitattributes'];
  if (!(await succeeds(usersGit('grep', ...search)))) return undefined;
  if (!(await succeeds(usersGit('lfs', 'version'))))
    return 'The repository uses Git LFS, but git-lfs is not installed. So its LFS files hold only pointers.';
  if (remote) await usersGit('-c', 'lfs.fetchRecentAlways=false', 'lfs', 'fetch', remote, commit);
  return undefined;
}

/** Lists the objects that the commits in `range` add, and that this machine has. */
export async function listNewLfsObjects(git: Git, range: string[]): Promise<string[]> {
  const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--no-show-signature', '--no-renames'];
  const patches = await git(
    'log',
    '--format=',
    '--patch',
    '--unified=0',
    '--cc',
    '--text',
    ...plain,
    ...range,
  );
  const named = new Set(patches.match(/(?<=^\+{1,2}oid sha256:)[0-9a-f]{64}$/gm));
  const present: string[] = [];
  for (const oid of named) if (existsSync(await locateObject(git, oid))) present.push(oid);
  return present;
}

/** If `line` is the line of an LFS pointer that names an object, gives that object's text. */
export async function readLfsObject(git: Git, line: string): Promise<string | undefined> {
  const oid = /^oid sha256:([0-9a-f]{64})$/.exec(line)?.[1];
  if (!oid) return undefined;
  const path = await locateObject(git, oid);
  return existsSync(path) && (await stat(path)).size <= SEARCHED_BYTES ? readFile(path, 'utf8') : undefined;
}

const storages = new WeakMap<Git, string>();

async function locateObject(git: Git, oid: string): Promise<string> {
  const storage =
    storages.get(git) ??
    resolve(
      await git('rev-parse', '--path-format=absolute', '--git-common-dir'),
      await git('config', '--default=lfs', 'lfs.storage'),
    );
  storages.set(git, storage);
  return join(storage, 'objects', oid.slice(0, 2), oid.slice(2, 4), oid);
}
