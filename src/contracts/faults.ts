/** Faults in oncely's own code. Unlike a full disk or a lost connection, they come again however long one waits. */
import { OncelyError } from './errors.ts';

export const FAULT_TRIES = 3;

/** `fetch` reports a network's failure as a TypeError too, but gives that a cause. */
export function isFault(error: unknown): error is Error {
  return (
    [TypeError, RangeError, ReferenceError, URIError].some((type) => error instanceof type) &&
    (error as Error).cause === undefined
  );
}

export function lastingFault(fault: Error): OncelyError {
  return new OncelyError(
    'internal',
    `A fault in oncely stopped this after ${FAULT_TRIES} tries (${fault.name}: ${fault.message}). Please report it.`,
  );
}
