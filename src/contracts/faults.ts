/**
 * Recognises bugs in oncely's own code. Unlike a full disk or a lost connection, a bug does not go away with time, so
 * it gets only a few retries.
 */
import { OncelyError } from './errors.ts';

export const FAULT_TRIES = 3;

/**
 * Returns true if an error looks like a bug. `fetch` also throws a TypeError when the network fails, so an error that
 * has a `cause` does not count.
 */
export function isFault(error: unknown): error is Error {
  return (
    [TypeError, RangeError, ReferenceError, URIError].some((type) => error instanceof type) &&
    (error as Error).cause === undefined
  );
}

export function lastingFault(fault: Error): OncelyError {
  return new OncelyError(
    'internal',
    `A bug in oncely stopped this after ${FAULT_TRIES} tries (${fault.name}: ${fault.message}). Please report it.`,
  );
}
