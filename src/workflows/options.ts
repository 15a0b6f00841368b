import type { ActivityOptions, LocalActivityOptions } from '@temporalio/workflow';

/**
 * Options for activities that use the database or an outside service. Such activities are safe to repeat, so Temporal
 * keeps retrying them. It stops if one throws an `OncelyError`, or runs into a bug several times.
 */
export const REPEATABLE = {
  // This timeout should never be reached, since every network request has a deadline of its own.
  startToCloseTimeout: '1 hour',
  // This is how long a dead worker goes unnoticed. A false alarm costs nothing but a second attempt.
  heartbeatTimeout: '3 seconds',
  retry: { initialInterval: '100 ms', maximumInterval: '15 seconds' },
} as const satisfies ActivityOptions;

/**
 * Options for activities that must run on one particular machine, through that machine's own task queue. The worker
 * there sends heartbeats less often, since it may be watching hundreds of commands.
 */
export const ON_HOST = { ...REPEATABLE, heartbeatTimeout: '5 seconds' } as const satisfies ActivityOptions;

/** Options for Temporal's local activities, which oncely uses only to read and write its database. */
export const LOCAL = {
  startToCloseTimeout: '1 minute',
  retry: REPEATABLE.retry,
} as const satisfies LocalActivityOptions;
