/**
 * Stores a person's corrections to how a source is split, under a digest of the source's name. None of the source's
 * text is stored here.
 */
import type { Store } from './store.ts';

export async function readCorrections<T>(store: Store, source: string): Promise<T | undefined> {
  const row = await store.first<{ remembered: string }>(
    'select remembered from corrections where source = ?',
    source,
  );
  return row && JSON.parse(row.remembered);
}

export async function saveCorrections(store: Store, source: string, remembered: object): Promise<void> {
  const text = `insert into corrections (source, remembered) values (?, ?)
    on conflict (source) do update set remembered = excluded.remembered`;
  await store.query(text, source, JSON.stringify(remembered));
}
