import type { Store } from '../store/store.ts';
import type { StoredWatch } from './record.ts';
import { notesOf } from './survey.ts';

/** A retry reads the tracker anew. */
export async function free(store: Store, { execution }: StoredWatch): Promise<void> {
  await notesOf(store, execution.id).forget('survey');
}
