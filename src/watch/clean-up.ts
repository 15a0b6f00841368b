import type { Store } from '../store/store.ts';
import { watchNotes } from './backlog-cache.ts';
import type { StoredWatch } from './record.ts';

/** A retry reads the tracker anew. */
export async function free(store: Store, { execution }: StoredWatch): Promise<void> {
  await watchNotes(store, execution.id).forget('survey');
}
