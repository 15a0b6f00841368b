/**
 * An activity that Temporal gave up on may still be running, in a worker that was frozen or asleep. To keep two
 * attempts from running git in one worktree at once, each takes this lock first.
 */
import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { wrongState } from '../../contracts/errors.ts';
import { hasEnded } from '../../contracts/execution.ts';
import { withLock } from '../../home/lock.ts';
import { refuseOvertaken } from '../../store/statuses.ts';
import type { Store } from '../../store/store.ts';
import { readWork, type StoredWork } from '../record.ts';

/**
 * Identifies who wants the lock. `id` is the ID of the `oncely work` job. `run` says which run of the job's Temporal
 * workflow started the activity.
 */
export interface WorkRun {
  store: Store;
  id: string;
  run: string;
}

const lockPath = ({ request }: StoredWork): string => `${request.worktree}.lock`;

/**
 * Calls `use` while holding the lock. Throws if the `oncely work` has ended, or if a later run of its workflow has
 * replaced `run`.
 */
export async function withWorktreeLock<T>(
  { store, id, run }: WorkRun,
  use: (work: StoredWork) => Promise<T>,
): Promise<T> {
  const lock = lockPath(await readWork(store, id));
  await mkdir(dirname(lock), { recursive: true });
  return withLock(lock, async () => {
    const work = await readWork(store, id);
    await refuseOvertaken(store, id, run);
    if (hasEnded(work.execution.state)) throw wrongState(`The work ${id} has ended.`);
    return use(work);
  });
}

export const removeLock = (work: StoredWork): Promise<void> => rm(lockPath(work), { force: true });
