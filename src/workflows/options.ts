import type { ActivityOptions, LocalActivityOptions } from '@temporalio/workflow';

/**
 * Options for activities that use the store or an outside service. They are safe to repeat, so Temporal retries them
 * until they throw an `OncelyError` or keep hitting a bug.
 */
export const REPEATABLE = {
  // This timeout should never be reached, since every network request has a deadline of its own.
  startToCloseTimeout: '1 hour',
  // This is how long a dead worker goes unnoticed. A false alarm costs nothing but a second attempt.
  heartbeatTimeout: '3 seconds',
  retry: { initialInterval: '100 ms', maximumInterval: '15 seconds' },
} as const satisfies ActivityOptions;

/**
 * Options for activities on one machine's own task queue. Its worker sends heartbeats less often, since it may be
 * watching hundreds of commands.
 */
export const ON_HOST = { ...REPEATABLE, heartbeatTimeout: '5 seconds' } as const satisfies ActivityOptions;

/** For local activities, which only read and write the store. */
export const LOCAL = {
  startToCloseTimeout: '1 minute',
  retry: REPEATABLE.retry,
} as const satisfies LocalActivityOptions;
