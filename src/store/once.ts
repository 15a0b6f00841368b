/**
 * Makes side effects happen at most once. Temporal may run an activity several times, so every side effect in oncely
 * passes through `once`, which records each one under a key. Before an attempt sends, it reserves the key for a
 * limited time. That reservation is called a claim. The receiver is the service that the effect is sent to.
 * docs/guarantees.md explains the guarantees.
 */
import { randomUUID } from 'node:crypto';
import { messageOf, OncelyError } from '../contracts/errors.ts';
import { isFault } from '../contracts/faults.ts';
import { amendClaim, claimKey, type Entry, readEntry, recordResult } from './ledger.ts';
import { measure } from './metrics.ts';
import type { Store } from './store.ts';

export type Effect<R> = {
  /** Identifies the effect. It must be derived from what the effect is, never from a clock or an attempt. */
  key: string;
  /** The ID of whatever asks for the effect: a request to oncely, or one item of it, such as a single issue to file. */
  author: string;
  /** `send` is aborted after this many milliseconds. */
  deadlineMs: number;
  /**
   * The longest time that a request may take to arrive after its sender has given up. Other attempts wait this long
   * past the deadline before they send. Default: 2 s.
   */
  settleMs?: number;

  /**
   * Performs the effect, and returns a result that is stored as JSON. Throw NotYet or OncelyError only when the effect
   * certainly did not happen. Any other error means that the outcome is unknown.
   */
  send(signal: AbortSignal): Promise<R>;
} & (
  | { receiver: 'keyed' | 'blind' }
  /** `find` checks whether the effect has happened. It must ask the receiving service itself, and not a cache. */
  | { receiver: 'searchable'; find(): Promise<R | undefined> }
);

export interface Done<R> {
  result: R;
  /** The `author` of the attempt whose send succeeded. */
  author: string;
}

/**
 * Thrown when the effect cannot be completed yet, such as during a rate limit. The caller should try again at the time
 * `until`.
 */
export class NotYet extends Error {
  override readonly name = 'NotYet';
  readonly until: number;

  constructor(reason: string, until: number) {
    super(reason);
    this.until = until;
  }
}

/**
 * Thrown when the effect may or may not have arrived, and the receiver cannot be searched to find out. The effect is
 * never sent again automatically.
 */
export class Unconfirmed extends Error {
  override readonly name = 'Unconfirmed';
}

const SETTLE_MS = 2000;
const LOOK_AGAIN_MS = 1000;

/** oncely gives up if the receiver still lacks the effect after this many sends. */
const MOST_SENDS = 6;

export async function once<R>(store: Store, effect: Effect<R>): Promise<Done<R>> {
  const { key, author, deadlineMs, settleMs = SETTLE_MS } = effect;
  const count = (outcome: string): void => measure('effects', 1, { receiver: effect.receiver, outcome });
  const earlier = await readEntry(store, key);
  const settled = earlier && (await settle(store, effect, earlier));
  if (settled) return doneBy(settled);

  const deadline = Date.now() + deadlineMs;
  const sends = (earlier?.sends ?? 0) + 1;
  const claim = { key, author, sends, owner: randomUUID(), lease_until: deadline + settleMs, result: null };
  if (!(await claimKey(store, claim, earlier))) return once(store, effect);

  let result: R;
  try {
    // The deadline is checked again, because a process that was suspended may wake up here after its claim has
    // expired.
    const left = deadline - Date.now();
    if (left <= 0) throw new NotYet('the attempt ran out of time before it sent', Date.now());
    result = await effect.send(AbortSignal.timeout(left));
  } catch (error) {
    if (error instanceof NotYet || error instanceof OncelyError) {
      await amendClaim(store, claim, earlier && { sends: earlier.sends, lease_until: 0 });
      count(error instanceof NotYet ? 'postponed' : 'refused');
      throw error;
    }
    // A bug inside a transaction is simply rethrown. The rollback undoes both the claim and the effect, so the outcome
    // is known. Retrying here would never end, because the rollback also resets the count of tries.
    if (store.inTransaction && isFault(error)) throw error;
    count('unanswered');
    measure('doubts', 1, { receiver: effect.receiver, cause: 'no answer' });
    const until = Date.now() + settleMs;
    await amendClaim(store, claim, { lease_until: effect.receiver === 'blind' ? 0 : until });
    if (effect.receiver === 'blind') throw new Unconfirmed(messageOf(error), { cause: error });
    const found = await look(store, effect, claim);
    if (found) return doneBy(found);
    throw new NotYet(`no answer to the last request (${messageOf(error)})`, until);
  }
  count('done');
  return doneBy(await recordResult(store, claim, result));
}

/**
 * Works out what became of an earlier attempt. Returns the effect's database row if the effect is done, or undefined
 * if it is safe to send again.
 */
async function settle<R>(store: Store, effect: Effect<R>, earlier: Entry): Promise<Entry | undefined> {
  if (earlier.result !== null) return earlier;
  // The claim's expiry is checked before the receiver is searched. If the claim was still valid when the search began,
  // the request could arrive just after the search had found nothing.
  const lapsed = earlier.lease_until <= Date.now();
  if (lapsed) measure('doubts', 1, { receiver: effect.receiver, cause: 'lapsed claim' });
  const found = await look(store, effect, earlier);
  if (found) return found;
  if (!lapsed) {
    const until = Math.min(earlier.lease_until, Date.now() + LOOK_AGAIN_MS);
    throw new NotYet('an earlier request may still be on its way', until);
  }
  if (effect.receiver === 'blind') throw new Unconfirmed('the sender stopped before it learned the outcome');
  if (earlier.sends < MOST_SENDS) return undefined;
  await amendClaim(store, earlier, { sends: 0 });
  throw new OncelyError('unreachable', `The receiver confirmed none of ${MOST_SENDS} requests.`);
}

async function look<R>(store: Store, effect: Effect<R>, claim: Entry): Promise<Entry | undefined> {
  const found = effect.receiver === 'searchable' ? await effect.find() : undefined;
  return found === undefined ? undefined : recordResult(store, claim, found);
}

function doneBy<R>(entry: Entry): Done<R> {
  return { result: JSON.parse(entry.result ?? 'null') as R, author: entry.author };
}
