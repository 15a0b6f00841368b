/**
 * Remembers the idempotency keys of writes that were undone. If the same document is filed again, its writes get new
 * keys, so they are not ignored as repeats.
 */

import type { Store } from '../../store/store.ts';
import { TrackerNotes } from '../../store/tracker-notes.ts';
import { deriveNextKey } from '../../trackers/write.ts';

const openNotes = (store: Store, target: string): TrackerNotes => new TrackerNotes(store, `undone/${target}`);

export async function retireKeys(store: Store, target: string, keys: string[]): Promise<void> {
  for (const key of keys) await openNotes(store, target).write(key, true);
}

export async function liveKey(store: Store, target: string, key: string): Promise<string> {
  return (await openNotes(store, target).read(key)) ? liveKey(store, target, deriveNextKey(key)) : key;
}
