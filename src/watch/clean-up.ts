import type { Store } from '../store/store.ts';
import { watchNotes } from './backlog-cache.ts';
import type { StoredWatch } from './record.ts';

/** Deletes an ended watch's cache of the tracker's issues. If the watch is retried, it reads the tracker again. */
export async function free(store: Store, { execution }: StoredWatch): Promise<void> {
  await watchNotes(store, execution.id).forget('survey');
}
