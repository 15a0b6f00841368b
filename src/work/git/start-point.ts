/**
 * Decides where an `oncely work` begins: the commit to start from, the branch to use, and any open pull request to
 * continue.
 */

import type { CodeHost, PullRequest } from '../../code-hosts/code-host.ts';
import { badInput } from '../../contracts/errors.ts';
import type { StartPoint, WorkSettings } from '../record.ts';
import { branchPatterns, freeBranch } from './branch.ts';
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
      ? resolveCommit(git, baseRef)
      : inRepository(git('rev-parse', '--verify', 'HEAD')));
    return { base, baseBranch: null, branch: await freeBranch(git, issue, new Map()) };
  }

  if (!(await git('remote')).split('\n').includes(remote))
    throw badInput(`The repository has no remote called ${remote}. Name one with --remote.`);
  const current = await git('branch', '--show-current');
  const asked = baseRef?.startsWith(`${remote}/`) ? baseRef.slice(remote.length + 1) : baseRef;
  const names = [asked, current].flatMap((name) => name || []);
  const found = await listRemoteBranches(git, remote, [...names, ...branchPatterns(issue)]);
  const fetched = async (branch: string): Promise<string> => {
    const commit =
      found.commits.get(branch) ?? (await listRemoteBranches(git, remote, [branch])).commits.get(branch);
    if (!commit) throw badInput(`${remote} has no branch ${branch}. Push it, or name another with --base.`);
    await fetchCommit(git, remote, branch, commit);
    return commit;
  };

  const [open] = await listOpenPullRequests(pullRequests, issue, found);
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
  // Here `--base` names a tag, a commit, or a branch that is not on the remote. Pushing may then publish local
  // commits. That is allowed, because the user chose this base.
  return { branch, baseBranch: pullRequest ? baseBranch : null, base: await resolveCommit(git, baseRef) };
}

/** Lists the open pull requests from the issue's `oncely/issue-N` branches, oldest first, whichever machine opened them. */
export async function listOpenPullRequests(
  pullRequests: CodeHost | undefined,
  issue: number,
  { commits }: RemoteBranches,
): Promise<PullRequest[]> {
  const found: PullRequest[] = [];
  for (const branch of commits.keys()) {
    const open =
      new RegExp(`^oncely/issue-${issue}(?:-\\d+)?$`).test(branch) && (await pullRequests?.from(branch));
    if (open) found.push(open);
  }
  return found.sort((a, b) => a.number - b.number);
}

async function resolveCommit(git: Git, ref: string): Promise<string> {
  for (const name of [ref, `origin/${ref}`]) {
    const commit = await git('rev-parse', '--verify', '--end-of-options', `${name}^{commit}`).catch(() => '');
    if (commit) return commit;
  }
  throw badInput(`The base, ${ref}, is no branch, tag or commit of this repository.`);
}
