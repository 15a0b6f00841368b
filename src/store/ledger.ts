import type { Store } from './store.ts';

/**
 * The ledger's row for one side effect. A row without a result is a claim: some process is sending the effect, or died
 * while it was sending.
 */
export interface Entry {
  key: string;
  /** A random ID of the only attempt that may send the effect. */
  owner: string;
  /** The execution that asked for the effect. */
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
  return store.first<Entry>('select * from ledger where key = ?', key);
}

/** Returns the claims whose keys start with `prefix`, and whose leases ended before `before`. */
export async function readLapsedClaims(store: Store, prefix: string, before: number): Promise<Entry[]> {
  const text = 'select * from ledger where result is null and lease_until < ? and key like ?';
  return (await store.query<Entry>(text, before, `${prefix}%`)).rows;
}

/** Writes a claim if the row is still as it was when the caller read it (`seen`). Returns true if it wrote. */
export async function claimKey(store: Store, claim: Entry, seen: Entry | undefined): Promise<boolean> {
  const { changed } = seen
    ? await store.query(`${UPDATE} and ${IF_CLAIMED_BY}`, ...valuesOf(claim), seen.owner)
    : await store.query(`${INSERT} on conflict do nothing`, ...valuesOf(claim));
  return changed;
}

/**
 * Records an effect's result, even if the claim has expired, unless the row already has a result. Returns the row as it
 * is now.
 */
export async function recordResult(store: Store, claim: Entry, result: unknown): Promise<Entry> {
  const entry = { ...claim, result: JSON.stringify(result ?? null) };
  const { changed } = await store.query(
    `${INSERT} on conflict (key) do update set author = excluded.author, result = excluded.result where ledger.result is null`,
    ...valuesOf(entry),
  );
  return changed ? entry : ((await readEntry(store, claim.key)) ?? entry);
}

/**
 * Updates an attempt's own claim, or deletes it if `change` is undefined. It does nothing if another attempt has taken
 * the claim over.
 */
export async function amendClaim(
  store: Store,
  claim: Entry,
  change: Partial<Entry> | undefined,
): Promise<void> {
  if (change)
    await store.query(`${UPDATE} and ${IF_CLAIMED_BY}`, ...valuesOf({ ...claim, ...change }), claim.owner);
  else await store.query(`delete from ledger where key = ? and ${IF_CLAIMED_BY}`, claim.key, claim.owner);
}
