import type { Status } from '../contracts/execution.ts';
import { release } from '../store/staged.ts';
import type { Store } from '../store/store.ts';
import { removeLock } from './git/worktree-lock.ts';
import { buildNotice, storeForChannels } from './notices.ts';
import { amendWork, type StoredWork } from './record.ts';

/** The inbox hears of every abandoned execution. */
export async function abandon(store: Store, work: StoredWork, status: Status): Promise<undefined> {
  await storeForChannels(store, work, buildNotice(work, status));
}

/** A failed work keeps the attachments for its retry. The worktree stays. */
export async function free(store: Store, work: StoredWork): Promise<void> {
  if (work.execution.state !== 'failed') await release(store, work.execution.id);
  // A retry would otherwise begin with the slot that this round held.
  await amendWork(store, work.execution.id, { turn: undefined, resumesAt: undefined });
  await removeLock(work);
}
