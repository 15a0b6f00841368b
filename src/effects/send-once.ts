/** Runs a side effect of the user's own program at most once, in that program's process. */
import { setTimeout as sleep } from 'node:timers/promises';
import { parseDuration } from '../contracts/duration.ts';
import { type Attempt, NotSent, type OnceOptions } from '../contracts/effect.ts';
import { badInput, messageOf, OncelyError } from '../contracts/errors.ts';
import { oneLine, shorten } from '../contracts/text.ts';
import { type Effect, NotYet, once, Unconfirmed } from '../store/once.ts';
import type { Store } from '../store/store.ts';
import { type Description, type Outcome, reportDoubt } from './doubts.ts';

export interface Call<Result> {
  /** The effect's key in the ledger, the database table of what was sent. `effectId` makes it. */
  id: string;
  key: string;
  send(attempt: Attempt): Result | Promise<Result>;
  options: OnceOptions<Result>;
  /** The function that sleeps between tries, such as while another caller is sending. Default: a plain timer. */
  wait?(ms: number): Promise<unknown>;
}

/** Timeouts are limited to 24 days, because a JavaScript timer cannot wait longer than 24.8 days. */
export const LONGEST_TIMEOUT_MS = 24 * 86_400_000;
const FIRST_WAIT_MS = 20;

/** Wraps errors from the user's `send` and `find`, so that `once` does not take them as proof that nothing was sent. */
class UsersError extends Error {}

export async function sendOnce<Result>(store: Store, call: Call<Result>): Promise<Result> {
  const { id, key, wait = sleep } = call;
  let thrown: unknown;
  const effect = buildEffect(call, (error) => {
    thrown = error;
  });
  for (let pause = FIRST_WAIT_MS; ; pause *= 2) {
    try {
      const { value, unstorable } = (await once(store, effect)).result;
      if (unstorable === undefined) return value as Result;
      throw badInput(
        `"${key}" happened, but its result cannot be stored as JSON (${unstorable}). Return plain data.`,
      );
    } catch (error) {
      if (error instanceof NotYet) {
        await wait(Math.max(Math.min(error.until - Date.now(), pause), 1));
        continue;
      }
      if (error instanceof UsersError) throw error.cause;
      if (error instanceof OncelyError && error.cause instanceof NotSent) throw error.cause;
      if (!(error instanceof Unconfirmed || (error instanceof OncelyError && error.code === 'unreachable')))
        throw error;
      const { redact } = await import('../home/log.ts');
      const reason = shorten(oneLine(redact(messageOf(thrown ?? error))), 300).replace(/\.$/, '');
      const message = await reportDoubt(store, id, reason);
      // If there is no message, the outcome has just become known, and the next pass of the loop returns it.
      if (message) throw new OncelyError('unconfirmed', message, { cause: thrown });
    }
  }
}

function buildEffect<Result>(
  { id, key, send, options }: Call<Result>,
  onDoubt: (error: unknown) => void,
): Effect<Outcome> {
  const { receiver = 'blind', find, timeout = '30s', settle = '2s', summary = key } = options;
  if (typeof send !== 'function') throw badInput('Give the function that causes the effect.');
  if (!['blind', 'keyed', 'searchable'].includes(receiver))
    throw badInput('Give "receiver" as blind, keyed or searchable.');
  if ((receiver === 'searchable') !== (typeof find === 'function'))
    throw badInput('The receiver "searchable" needs "find", and no other receiver takes it.');
  const deadlineMs = parseDuration(timeout, 'timeout');
  if (deadlineMs < 100 || deadlineMs > LONGEST_TIMEOUT_MS)
    throw badInput('Give "timeout" as a duration from 100ms to 24d.');

  const description: Description = { key, receiver, summary: shorten(oneLine(String(summary)), 200) };
  const common = {
    key: id,
    author: JSON.stringify(description),
    deadlineMs,
    settleMs: parseDuration(settle, 'settle'),
    async send(signal: AbortSignal): Promise<Outcome> {
      try {
        return toOutcome(await send({ key, signal }));
      } catch (cause) {
        if (cause instanceof NotSent) throw new OncelyError('unreachable', cause.message, { cause });
        onDoubt(cause);
        throw new UsersError(messageOf(cause), { cause });
      }
    },
  };
  if (receiver !== 'searchable') return { ...common, receiver };
  return {
    ...common,
    receiver,
    async find() {
      try {
        const found = await find?.({ key });
        return found === undefined || found === null || found === false ? undefined : toOutcome(found);
      } catch (cause) {
        throw new UsersError(messageOf(cause), { cause });
      }
    },
  };
}

/**
 * Wraps a result so that it can be saved. This function never throws, because an error would make a completed effect
 * look as if it might not have happened.
 */
function toOutcome(value: unknown): Outcome {
  try {
    JSON.stringify(value);
    return { value };
  } catch (error) {
    return { unstorable: oneLine(messageOf(error)) };
  }
}
