/** Where a work begins: its commit, its branch, and the pull request that it continues. */

import type { CodeHost, PullRequest } from '../../code-hosts/code-host.ts';
import { badInput } from '../../contracts/errors.ts';
import type { StartPoint, WorkSettings } from '../record.ts';
import { branchesOf, freeBranch } from './branch.ts';
import { type Git, inRepository } from './git.ts';
import { fetchCommit, listRemoteBranches, type RemoteBranches } from './remote.ts';

export async function findStartPoint(
  git: Git,
  pullRequests: CodeHost | undefined,
  issue: number,
  { push: remote, baseRef, pullRequest }: Pick<WorkSettings, 'push' | 'baseRef' | 'pullRequest'>,
): Promise<StartPoint & { open?: PullRequest }> {
  if (!remote) {
    const base = await (baseRef
      ? commitOf(git, baseRef)
      : inRepository(git('rev-parse', '--verify', 'HEAD')));
    return { base, baseBranch: null, branch: await freeBranch(git, issue, new Map()) };
  }

  if (!(await git('remote')).split('\n').includes(remote))
    throw badInput(`The repository has no remote called ${remote}. Name one with --remote.`);
  const current = await git('branch', '--show-current');
  const asked = baseRef?.startsWith(`${remote}/`) ? baseRef.slice(remote.length + 1) : baseRef;
  const names = [asked, current].flatMap((name) => name || []);
  const found = await listRemoteBranches(git, remote, [...names, ...branchesOf(issue)]);
  const fetched = async (branch: string): Promise<string> => {
    const commit =
      found.commits.get(branch) ?? (await listRemoteBranches(git, remote, [branch])).commits.get(branch);
    if (!commit) throw badInput(`${remote} has no branch ${branch}. Push it, or name another with --base.`);
    await fetchCommit(git, remote, branch, commit);
    return commit;
  };

  const open = await findOpenPullRequest(pullRequests, issue, found);
  if (open)
    return {
      open,
      continues: true,
      branch: open.head,
      baseBranch: open.base,
      base: await fetched(open.head),
    };

  const branch = await freeBranch(git, issue, found.commits);
  const baseBranch = names.find((name) => found.commits.has(name)) ?? found.main ?? (current || 'main');
  if (!baseRef || asked === baseBranch) return { branch, baseBranch, base: await fetched(baseBranch) };
  // A tag, a commit or a branch that only this machine has: the user has asked for it to be published.
  return { branch, baseBranch: pullRequest ? baseBranch : null, base: await commitOf(git, baseRef) };
}

/** Whichever home opened it. */
export async function findOpenPullRequest(
  pullRequests: CodeHost | undefined,
  issue: number,
  { commits }: RemoteBranches,
): Promise<PullRequest | undefined> {
  for (const branch of commits.keys()) {
    const open =
      new RegExp(`^oncely/issue-${issue}(?:-\\d+)?$`).test(branch) && (await pullRequests?.from(branch));
    if (open) return open;
  }
  return undefined;
}

async function commitOf(git: Git, ref: string): Promise<string> {
  for (const name of [ref, `origin/${ref}`]) {
    const commit = await git('rev-parse', '--verify', '--end-of-options', `${name}^{commit}`).catch(() => '');
    if (commit) return commit;
  }
  throw badInput(`The base, ${ref}, is no branch, tag or commit of this repository.`);
}
