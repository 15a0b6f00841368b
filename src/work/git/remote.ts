/** What a git remote has. Nothing here changes a ref of the user's repository. */
import { type Git, succeeds } from './git.ts';

export interface RemoteBranches {
  /** The commit of each branch that exists. */
  commits: Map<string, string>;
  /** The remote's default branch. */
  main: string | undefined;
}

/** `names` may end in `*`. */
export async function listRemoteBranches(git: Git, remote: string, names: string[]): Promise<RemoteBranches> {
  const listed = await git(
    'ls-remote',
    '--symref',
    '--',
    remote,
    'HEAD',
    ...names.map((name) => `refs/heads/${name}`),
  );
  const branches = [...listed.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
  return {
    commits: new Map(branches.map(([, commit = '', name = '']) => [name, commit])),
    main: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listed)?.[1],
  };
}

/** Gets a branch's commit into the repository, unless it is there. */
export async function fetchCommit(git: Git, remote: string, branch: string, commit: string): Promise<void> {
  if (await succeeds(git('cat-file', '-e', `${commit}^{commit}`))) return;
  const quietly = [
    '--no-tags',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    '--no-auto-gc',
    '--refmap=',
  ];
  await git('fetch', ...quietly, '--', remote, `refs/heads/${branch}`);
}

export const contains = (git: Git, commit: string, ancestor: string): Promise<boolean> =>
  succeeds(git('merge-base', '--is-ancestor', ancestor, commit));
