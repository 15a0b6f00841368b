import type { ActivityOptions, LocalActivityOptions } from '@temporalio/workflow';

/** For activities that use the store or a receiver. They are safe to repeat, so only an error with a code, or a fault that repeats, ends them. */
export const REPEATABLE = {
  // Only a backstop: every request has a deadline of its own.
  startToCloseTimeout: '1 hour',
  // This is how long a dead worker goes unnoticed. A false alarm costs nothing but a second attempt.
  heartbeatTimeout: '3 seconds',
  retry: { initialInterval: '100 ms', maximumInterval: '15 seconds' },
} as const satisfies ActivityOptions;

/** For a host's own queue, whose worker sends heartbeats less often: it may be watching hundreds of commands. */
export const ON_HOST = { ...REPEATABLE, heartbeatTimeout: '5 seconds' } as const satisfies ActivityOptions;

/** For local activities, which only read and write the store. */
export const LOCAL = {
  startToCloseTimeout: '1 minute',
  retry: REPEATABLE.retry,
} as const satisfies LocalActivityOptions;
