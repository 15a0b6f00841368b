import type { Store } from './store.ts';

/** One effect's row. Without a result it is a claim: somebody is sending, or was when they died. */
export interface Entry {
  key: string;
  /** The one attempt that may send. */
  owner: string;
  /** Who asked for the effect, and gets the credit for it. */
  author: string;
  sends: number;
  lease_until: number;
  result: string | null;
}

const INSERT =
  'insert into ledger (owner, author, sends, lease_until, result, key) values (?, ?, ?, ?, ?, ?)';
const UPDATE =
  'update ledger set owner = ?, author = ?, sends = ?, lease_until = ?, result = ? where key = ?';
const IF_CLAIMED_BY = 'owner = ? and result is null';

const valuesOf = (entry: Entry): unknown[] => [
  entry.owner,
  entry.author,
  entry.sends,
  entry.lease_until,
  entry.result,
  entry.key,
];

export async function readEntry(store: Store, key: string): Promise<Entry | undefined> {
  return (await store.query<Entry>('select * from ledger where key = ?', key)).rows[0];
}

/** The claims under a prefix whose lease ended before this time. */
export async function readLapsedClaims(store: Store, prefix: string, before: number): Promise<Entry[]> {
  const text = 'select * from ledger where result is null and lease_until < ? and key like ?';
  return (await store.query<Entry>(text, before, `${prefix}%`)).rows;
}

/** Writes the claim only if the key still is as `seen`, and says whether it did. */
export async function claimKey(store: Store, claim: Entry, seen: Entry | undefined): Promise<boolean> {
  const { changed } = seen
    ? await store.query(`${UPDATE} and ${IF_CLAIMED_BY}`, ...valuesOf(claim), seen.owner)
    : await store.query(`${INSERT} on conflict do nothing`, ...valuesOf(claim));
  return changed;
}

/** Records a result unless the key has one, also for a claim that has lapsed, and returns the entry that is now in the ledger. */
export async function recordResult(store: Store, claim: Entry, result: unknown): Promise<Entry> {
  const entry = { ...claim, result: JSON.stringify(result ?? null) };
  const { changed } = await store.query(
    `${INSERT} on conflict (key) do update set author = excluded.author, result = excluded.result where ledger.result is null`,
    ...valuesOf(entry),
  );
  return changed ? entry : ((await readEntry(store, claim.key)) ?? entry);
}

/** Changes an attempt's own claim, or with `undefined` removes it. A claim that was taken over stays as it is. */
export async function amendClaim(
  store: Store,
  claim: Entry,
  change: Partial<Entry> | undefined,
): Promise<void> {
  if (change)
    await store.query(`${UPDATE} and ${IF_CLAIMED_BY}`, ...valuesOf({ ...claim, ...change }), claim.owner);
  else await store.query(`delete from ledger where key = ? and ${IF_CLAIMED_BY}`, claim.key, claim.owner);
}
