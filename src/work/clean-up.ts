import { release } from '../store/staged.ts';
import type { Store } from '../store/store.ts';
import { amendWork, type StoredWork } from './record.ts';
import { removeLock } from './worktree-lock.ts';

/** A failed work keeps the attachments for its retry. The worktree always stays. */
export async function free(store: Store, work: StoredWork): Promise<void> {
  if (work.execution.state !== 'failed') await release(store, work.execution.id);
  // A retry would otherwise begin with the slot that this round held.
  if (work.details.turn) await amendWork(store, work.execution.id, { turn: undefined });
  await removeLock(work);
}
