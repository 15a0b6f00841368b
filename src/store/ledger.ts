/**
 * The ledger is the table in which oncely records each side effect under a key, so that none happens twice. Before an
 * attempt sends an effect, it reserves the key by writing a row without a result. That row is called a claim, and it
 * expires at `lease_until`.
 */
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

const IS_CLAIMED_BY = 'key = ? and owner = ? and result is null';

export async function readEntry(store: Store, key: string): Promise<Entry | undefined> {
  return store.first<Entry>('select * from ledger where key = ?', key);
}

/** Returns the claims whose keys start with `prefix`, and that expired before `before`. */
export async function readLapsedClaims(store: Store, prefix: string, before: number): Promise<Entry[]> {
  const text = 'select * from ledger where result is null and lease_until < ? and key like ?';
  return (await store.query<Entry>(text, before, `${prefix}%`)).rows;
}

/**
 * Writes a claim, unless another attempt has changed the row since the caller read it. `seen` is the row that the
 * caller read. Returns true if the claim was written.
 */
export function claimKey(store: Store, claim: Entry, seen: Entry | undefined): Promise<boolean> {
  return seen ? replaceClaim(store, seen.owner, claim) : store.insert('ledger', claim);
}

/**
 * Records an effect's result, even if the claim has expired. A result that is already stored is never replaced.
 * Returns the row as it is now.
 */
export async function recordResult(store: Store, claim: Entry, result: unknown): Promise<Entry> {
  const entry = { ...claim, result: JSON.stringify(result ?? null) };
  const onConflict =
    '(key) do update set author = excluded.author, result = excluded.result where ledger.result is null';
  return (await store.insert('ledger', entry, onConflict))
    ? entry
    : ((await readEntry(store, claim.key)) ?? entry);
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
  if (change) await replaceClaim(store, claim.owner, { ...claim, ...change });
  else await store.query(`delete from ledger where ${IS_CLAIMED_BY}`, claim.key, claim.owner);
}

async function replaceClaim(store: Store, heldBy: string, claim: Entry): Promise<boolean> {
  const { key, owner, author, sends, lease_until, result } = claim;
  const text = `update ledger set owner = ?, author = ?, sends = ?, lease_until = ?, result = ? where ${IS_CLAIMED_BY}`;
  return (await store.query(text, owner, author, sends, lease_until, result, key, heldBy)).changed;
}
