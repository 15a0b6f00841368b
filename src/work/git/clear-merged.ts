/** Clears away the worktrees of merged pull requests. */

import { existsSync } from 'node:fs';
import { codeHostOf } from '../../code-hosts/open.ts';
import { OncelyError } from '../../contracts/errors.ts';
import { hasEnded } from '../../contracts/execution.ts';
import { listExecutions } from '../../store/executions.ts';
import type { Store } from '../../store/store.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import { amendWork, readEnvironments, readWork, type StoredWork } from '../record.ts';
import { gitIn, succeeds } from './git.ts';
import { hasChanges, worktreeGit, worktreeOf } from './worktree.ts';

/** Those of `work`, and of the ended works of its tracker: they have no token any more to ask with. */
export async function clearMerged(store: Store, tracker: Tracker, work: StoredWork): Promise<void> {
  const { plain } = await readEnvironments(store, work.execution.id);
  if (work.details.merged) await clearWorktree(store, work, plain);
  for (const { id } of await listExecutions(store, { kind: 'work' })) {
    if (id === work.execution.id || !existsSync(worktreeOf(store.home, id))) continue;
    const other = await readWork(store, id);
    const { pullRequest, cleared } = other.details;
    if (
      !pullRequest ||
      cleared ||
      !hasEnded(other.execution.state) ||
      other.request.target !== tracker.target
    )
      continue;
    // One that was deleted must not stand in the way of the others.
    const found = await codeHostOf(tracker)
      ?.get(pullRequest.number)
      .catch((error: unknown) => {
        if (!(error instanceof OncelyError)) throw error;
      });
    const state = found?.state;
    if (state === 'merged') await clearWorktree(store, other, plain);
    if (state === 'closed') await amendWork(store, id, { cleared: true });
  }
}

/** For a work whose pull request is merged. A worktree with anything in it that was not pushed stays. */
export async function clearWorktree(store: Store, work: StoredWork, env: NodeJS.ProcessEnv): Promise<void> {
  const { execution, request, details } = work;
  const { repository, worktree, branch, continues } = request;
  const inside = worktreeGit(work, env);
  const pushed = details.remoteCommit ?? details.commit;
  const untouched = async (): Promise<boolean> =>
    (await inside('rev-parse', 'HEAD')) === pushed && !(await hasChanges(inside, work));
  const git = gitIn(repository, env);
  const gone =
    !existsSync(worktree) ||
    ((await untouched().catch(() => false)) &&
      (await succeeds(git('worktree', 'remove', '--force', worktree))));
  // Git refuses if the user has the branch checked out.
  if (gone && !continues && (await git('rev-parse', `refs/heads/${branch}`).catch(() => '')) === pushed)
    await succeeds(git('branch', '--delete', '--force', branch));
  await amendWork(store, execution.id, {
    merged: true,
    cleared: true,
    ...(gone
      ? { log: 'Cleared the worktree away' }
      : { warn: `${worktree} is kept, as it holds changes that were not pushed.` }),
  });
}
