/**
 * Stores a person's corrections to how a document is split into issues, such as `--split` or `--join`. The key is a
 * digest of the document's name. None of the document's text is stored here.
 */
import type { Store } from './store.ts';

export function readCorrections<T>(store: Store, source: string): Promise<T | undefined> {
  return store.json('select remembered from corrections where source = ?', source);
}

export async function saveCorrections(store: Store, source: string, remembered: object): Promise<void> {
  await store.upsert('corrections', { source }, { remembered: JSON.stringify(remembered) });
}
