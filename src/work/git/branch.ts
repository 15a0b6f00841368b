/** A work's branch. No other work may have it, since each resets its own. */
import { digest } from '../../contracts/digest.ts';
import { amendRequest } from '../../store/executions.ts';
import type { Store } from '../../store/store.ts';
import type { StoredWork } from '../record.ts';
import { type Git, succeeds } from './git.ts';
import { listRemoteBranches } from './remote.ts';

export const branchesOf = (issue: number): string[] => [`oncely/issue-${issue}`, `oncely/issue-${issue}-*`];

export const hasBranch = (git: Git, branch: string): Promise<boolean> =>
  succeeds(git('show-ref', '--verify', `refs/heads/${branch}`));

/** A tag or a remote-tracking branch takes a name too. */
export function freeBranch(git: Git, issue: number, onRemote: Map<string, string>): Promise<string> {
  return firstBranch(
    issue,
    async (branch) => !onRemote.has(branch) && !(await succeeds(git('show-ref', branch))),
  );
}

/**
 * Makes the branch, and gives its name. The name that was free when the work was asked for may have been taken since:
 * by the same number on another tracker, by another home, or before this work's retry. Then it takes the next.
 */
export async function claimBranch(
  store: Store,
  git: Git,
  { execution, request }: StoredWork,
): Promise<string> {
  // By this entry in the branch's reflog, an attempt knows what an earlier one made.
  const mark = `oncely: made for work ${digest(request.worktree)}`;
  async function claim(branch: string): Promise<boolean> {
    const ref = `refs/heads/${branch}`;
    // The empty old value makes git refuse a branch that exists.
    await git('update-ref', '--create-reflog', '-m', mark, ref, request.base, '').catch(
      async (error: unknown) => {
        if (!(await hasBranch(git, branch))) throw error;
      },
    );
    return (await git('log', '--walk-reflogs', '--format=%gs', ref, '--')).split('\n').includes(mark);
  }
  if (await claim(request.branch)) return request.branch;

  const { number } = request.issue;
  const remote = request.push ? await listRemoteBranches(git, request.push, branchesOf(number)) : undefined;
  const branch = await firstBranch(number, async (name) => !remote?.commits.has(name) && claim(name));
  await amendRequest(store, execution.id, { ...request, branch });
  return branch;
}

async function firstBranch(issue: number, suits: (branch: string) => Promise<boolean>): Promise<string> {
  for (let count = 1; ; count++) {
    const branch = `oncely/issue-${issue}${count > 1 ? `-${count}` : ''}`;
    if (await suits(branch)) return branch;
  }
}
