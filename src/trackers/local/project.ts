/** All projects on a machine share the tracker `local`. This tells which project a folder is in, and whose an issue is. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { LocalIssue } from '../../store/local-issues.ts';
import { remoteUrl } from '../targets/origin.ts';

/** The project that a run files for. A run stores it. */
export interface Project {
  /** Its folder, and its place in the remote `origin` if it has one. Two projects that share a name are one. */
  names: string[];
  /** The run sees no issue of another project. That holds for sets, keys and tools' reports. */
  exclusive: boolean;
}

const MARKERS = 'oncely.json .git .hg .jj package.json pyproject.toml go.mod Cargo.toml pom.xml'.split(' ');

/** Gives the names of the project around a folder, or nothing if the folder is in none. */
export async function nameProject(folder: string): Promise<string[] | undefined> {
  const root = findAbove(await realpath(folder).catch(() => folder), MARKERS);
  const checkout = root && findAbove(root, ['.git']);
  if (!root || !checkout) return root ? [root] : undefined;
  const git = (...args: string[]): Promise<string | undefined> =>
    promisify(execFile)('git', args, { cwd: checkout }).then(
      ({ stdout }) => stdout.trim(),
      () => undefined,
    );
  const [shared, origin] = await Promise.all([
    git('rev-parse', '--git-common-dir'),
    git('remote', 'get-url', 'origin'),
  ]);
  // A worktree is the same project as its main checkout, and a clone the same as its origin.
  const url = origin && remoteUrl(origin);
  const repositories = [
    resolve(checkout, shared ?? '.git'),
    url ? `${url.hostname}${url.pathname}`.toLowerCase() : origin && resolve(checkout, origin),
  ];
  return repositories.flatMap((name) =>
    name ? join(name.replace(/\/?(?:\.git)?\/?$/, ''), relative(checkout, root)) : [],
  );
}

/** The user's home is never a project, although it may hold a repository of settings. */
function findAbove(start: string, markers: string[]): string | undefined {
  for (let folder = start; folder !== dirname(folder) && folder !== homedir(); folder = dirname(folder))
    if (markers.some((marker) => existsSync(join(folder, marker)))) return folder;
  return undefined;
}

export type Owner = 'this project' | 'another project' | 'unknown';

/** Gives a function that says whose an issue is. It asks the disk once for each project. */
export function ownerFinder({ names }: Project): (issue: LocalIssue) => Promise<Owner> {
  const isOurs = (others: string[]): boolean => others.some((name) => names.includes(name));
  async function findOwner({ project, filedFrom }: LocalIssue): Promise<Owner> {
    const others = project ?? (filedFrom ? await nameProject(filedFrom) : undefined);
    if (isOurs(others ?? [filedFrom ?? ''])) return 'this project';
    // A project whose only folder is gone may have been moved here.
    const exists = others?.some((name) => !isAbsolute(name) || existsSync(name));
    return exists ? 'another project' : 'unknown';
  }
  const owners = new Map<string, Promise<Owner>>();
  return (issue) => {
    const key = JSON.stringify([issue.project, issue.filedFrom]);
    if (!owners.has(key)) owners.set(key, findOwner(issue));
    return owners.get(key) as Promise<Owner>;
  };
}
