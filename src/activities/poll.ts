import { ApplicationFailure, activityInfo } from '@temporalio/activity';
import { NotYet } from '../store/once.ts';

/**
 * Lets an activity wait for people, perhaps for weeks. Each attempt calls the function `poll` once. If that returns
 * nothing, the attempt fails and Temporal retries it. Unlike timers, retries add nothing to a workflow's history. Each
 * wait is a second longer than the last, up to `longestMs`.
 */
export async function pollUntilFound<T>(longestMs: number, poll: () => Promise<T | undefined>): Promise<T> {
  let nextRetryDelay = Math.min(activityInfo().attempt * 1000, longestMs);
  let message = 'nothing new';
  try {
    const found = await poll();
    if (found !== undefined) return found;
  } catch (error) {
    if (!(error instanceof NotYet)) throw error;
    [nextRetryDelay, message] = [Math.max(nextRetryDelay, error.until - Date.now()), error.message];
  }
  throw ApplicationFailure.create({ message, nextRetryDelay, category: 'BENIGN' });
}
