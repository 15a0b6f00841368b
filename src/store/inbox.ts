import { digest } from '../contracts/digest.ts';
import type { InboxEntry } from '../contracts/reminder.ts';
import type { Store } from './store.ts';

/** The table also has `session`, a digest of the session's name, and `taken`, which is 1 once an agent's step has received the entry. */
interface Row {
  /** Positions rise in the order of the commits, so a reader that follows the inbox misses nothing. */
  position: number;
  entry: string;
}

/** A step's answer passes through a history, where a payload is at most 2 MB. The rest waits for the next step. */
const STEP_ENTRIES = 200;
const STEP_BYTES = 512 * 1024;

const PRUNED_AT_ONCE = 500;

/** Does nothing if the key is there. */
export async function addToInbox(store: Store, entry: InboxEntry): Promise<void> {
  const text = `insert into inbox (position, key, session, taken, entry)
    values ((select coalesce(max(position), 0) + 1 from inbox), ?, ?, 0, ?) on conflict (key) do nothing`;
  await store.atomically(() => store.query(text, entry.key, digest(entry.session), JSON.stringify(entry)));
}

/** Tells the user of something that befell the execution `id`, once for each `occasion`. */
export function reportToInbox(store: Store, id: string, occasion: string, text: string): Promise<void> {
  const now = new Date().toISOString();
  return addToInbox(store, {
    ...{ key: `${id}:${occasion}`, kind: 'report', reminder: id, session: null, text },
    ...{ dueAt: now, deliveredAt: now, late: false, missed: 0 },
  });
}

export interface InboxFilter {
  /** Default: every session, and entries of none. */
  session?: string;
  /** A position. */
  after?: number;
  /** Only what no step has got. */
  untaken?: boolean;
  limit?: number;
  /** The limit keeps the newest, and not the oldest. */
  fromEnd?: boolean;
}

/** Oldest first. */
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

/** Gives a session's entries to one step. Call it in the transaction that records the step. */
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
 * Deletes what arrived before a time, unless its session's next step is still to get it. The newest entry stays,
 * so that no position is used twice. Returns how many went.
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
