import type { Status } from '../contracts/execution.ts';
import { release } from '../store/staged.ts';
import type { Store } from '../store/store.ts';
import { removeLock } from './git/worktree-lock.ts';
import { buildNotice, storeForChannels } from './notices.ts';
import { amendWork, type StoredWork } from './record.ts';

/**
 * Tells the user that the workflow of an `oncely work` was lost or terminated. The message goes to the `--remind-to`
 * channels other than the inbox, which the caller notifies.
 */
export async function abandon(store: Store, work: StoredWork, status: Status): Promise<undefined> {
  await storeForChannels(store, work, buildNotice(work, status));
}

/**
 * Frees what an ended `oncely work` still holds: its slot (its turn to run a program), its worktree lock and its
 * stored attachments. If it failed, the attachments are kept for a retry. The worktree is not removed.
 */
export async function free(store: Store, work: StoredWork): Promise<void> {
  if (work.execution.state !== 'failed') await release(store, work.execution.id);
  // The slot is cleared, or else a retry would start as if it still held one.
  await amendWork(store, work.execution.id, { turn: undefined, resumesAt: undefined });
  await removeLock(work);
}
