/**
 * The inbox, which holds delivered reminders and oncely's own notices. Each is called an entry. An agent collects the
 * entries for its session by calling `plan step`, and one such call is called a step.
 */
import { digest } from '../contracts/digest.ts';
import type { InboxEntry } from '../contracts/reminder.ts';
import type { Store } from './store.ts';

/**
 * A row of the inbox. The table has two more columns: `session` is a hash of an agent session's name, and `taken` is 1
 * once that agent has received the entry.
 */
interface Row {
  /**
   * The entry's sequence number. Numbers rise in the order in which entries are committed, so a reader that asks for
   * everything after its last number misses nothing.
   */
  position: number;
  entry: string;
}

/**
 * The limits on what one `plan step` call returns. The entries pass through Temporal, which limits a payload to 2 MB.
 * Entries over the limits wait for the next call.
 */
const STEP_ENTRIES = 200;
const STEP_BYTES = 512 * 1024;

const PRUNED_AT_ONCE = 500;

/** Adds an entry, unless one with the same key exists. */
export async function addToInbox(store: Store, entry: InboxEntry): Promise<void> {
  const text = `insert into inbox (position, key, session, taken, entry)
    values ((select coalesce(max(position), 0) + 1 from inbox), ?, ?, 0, ?) on conflict (key) do nothing`;
  await store.atomically(() => store.query(text, entry.key, digest(entry.session), JSON.stringify(entry)));
}

/** Adds a message about the execution `id` to the inbox. Only one message is added for each `occasion`. */
export function reportToInbox(store: Store, id: string, occasion: string, text: string): Promise<void> {
  const now = new Date().toISOString();
  return addToInbox(store, {
    ...{ key: `${id}:${occasion}`, kind: 'report', reminder: id, session: null, text },
    ...{ dueAt: now, deliveredAt: now, late: false, missed: 0 },
  });
}

export interface InboxFilter {
  /** Selects the entries of this agent session. Default: all entries. */
  session?: string;
  /** Selects the entries after this position. */
  after?: number;
  /** Selects only the entries that no agent has received yet. */
  untaken?: boolean;
  limit?: number;
  /** If true, `limit` keeps the newest entries. Default: it keeps the oldest. */
  fromEnd?: boolean;
}

/** Returns the matching entries, oldest first. */
export async function readInbox(
  store: Store,
  { session, after = 0, untaken, limit, fromEnd }: InboxFilter,
): Promise<{ position: number; entry: InboxEntry }[]> {
  const { rows } = await store.query<Row>(
    `select position, entry from inbox where position > ? ${session === undefined ? '' : 'and session = ?'}
    ${untaken ? 'and taken = 0' : ''} order by position ${fromEnd ? 'desc' : 'asc'} ${limit ? 'limit ?' : ''}`,
    ...[after, ...(session === undefined ? [] : [digest(session)]), ...(limit ? [limit] : [])],
  );
  return (fromEnd ? rows.reverse() : rows).map(({ position, entry }) => ({
    position,
    entry: JSON.parse(entry),
  }));
}

/**
 * Returns a session's new entries for one `plan step` call, and marks them as received. Call this in the transaction
 * that saves the reply to that call.
 */
export async function takeFromInbox(store: Store, session: string): Promise<InboxEntry[]> {
  let bytes = 0;
  const taken = (await readInbox(store, { session, untaken: true, limit: STEP_ENTRIES })).filter(
    ({ entry }) => {
      bytes += Buffer.byteLength(JSON.stringify(entry));
      return bytes <= STEP_BYTES;
    },
  );
  const text = 'update inbox set taken = 1 where session = ? and taken = 0 and position <= ?';
  await store.query(text, digest(session), taken.at(-1)?.position ?? 0);
  return taken.map(({ entry }) => entry);
}

/**
 * Deletes the entries older than `before`, and returns how many were deleted. Entries still waiting for an agent are
 * kept. So is the newest entry, because the next sequence number is counted from it.
 */
export async function pruneInbox(store: Store, before: number): Promise<number> {
  const candidates = `select position, entry from inbox where position > ? and position < (select max(position) from inbox)
    and (taken = 1 or session = ?) order by position limit ${PRUNED_AT_ONCE}`;
  let count = 0;
  for (let after = 0; ; ) {
    const { rows } = await store.query<Row>(candidates, after, digest(null));
    const last = rows.at(-1);
    if (!last) return count;
    after = last.position;
    const old = rows
      .filter(({ entry }) => Date.parse((JSON.parse(entry) as InboxEntry).deliveredAt) <= before)
      .map(({ position }) => position);
    if (old.length > 0)
      await store.query(`delete from inbox where position in (${old.map(() => '?').join()})`, ...old);
    count += old.length;
  }
}
