/**
 * An attempt that Temporal gave up on may still be alive, in a worker that was frozen or asleep. Git cannot
 * refuse it, so attempts take a lock on the worktree, and one whose step is done, or whose run is overtaken, does nothing.
 */
import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { hasEnded } from '../../contracts/execution.ts';
import { withLock } from '../../home/lock.ts';
import { refuseOvertaken } from '../../store/statuses.ts';
import type { Store } from '../../store/store.ts';
import { type Amendment, amendWork, readWork, type StoredWork } from '../record.ts';

const lockOf = ({ request }: StoredWork): string => `${request.worktree}.lock`;

/** `step` is the place of an activity in a run of the work's workflow. It is recorded together with what `change` gives. */
export async function withWorktreeLock(
  store: Store,
  id: string,
  step: { run: string; number: number },
  change: (work: StoredWork) => Promise<Amendment | undefined>,
): Promise<void> {
  const lock = lockOf(await readWork(store, id));
  await mkdir(dirname(lock), { recursive: true });
  await withLock(lock, async () => {
    const work = await readWork(store, id);
    await refuseOvertaken(store, id, step.run);
    const { lastStep } = work.details;
    if (hasEnded(work.execution.state) || (lastStep?.run === step.run && lastStep.number >= step.number))
      return;
    await amendWork(store, id, { ...(await change(work)), lastStep: step });
  });
}

export const removeLock = (work: StoredWork): Promise<void> => rm(lockOf(work), { force: true });
