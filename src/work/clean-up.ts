import type { Status } from '../contracts/execution.ts';
import { release } from '../store/staged.ts';
import type { Store } from '../store/store.ts';
import { removeLock } from './git/worktree-lock.ts';
import { buildNotice, storeForChannels } from './notices.ts';
import { amendWork, type StoredWork } from './record.ts';

/** Notifies the work's channels that its workflow was lost or terminated. The caller notifies the inbox. */
export async function abandon(store: Store, work: StoredWork, status: Status): Promise<undefined> {
  await storeForChannels(store, work, buildNotice(work, status));
}

/**
 * Frees the slot, the lock and the stored attachments of a work that has ended. A failed work keeps its attachments
 * for a retry. The worktree is not removed.
 */
export async function free(store: Store, work: StoredWork): Promise<void> {
  if (work.execution.state !== 'failed') await release(store, work.execution.id);
  // The slot is cleared, or else a retry would start as if it still held one.
  await amendWork(store, work.execution.id, { turn: undefined, resumesAt: undefined });
  await removeLock(work);
}
