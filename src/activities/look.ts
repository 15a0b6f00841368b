import { ApplicationFailure, activityInfo } from '@temporalio/activity';
import { NotYet } from '../store/once.ts';

/**
 * For an activity that waits for people, perhaps for weeks: it fails until `look` finds something, and Temporal runs
 * it again. Unlike timers, those attempts add nothing to a history. Each pause is a second longer, up to `longestMs`.
 */
export async function lookUntilFound<T>(longestMs: number, look: () => Promise<T | undefined>): Promise<T> {
  let nextRetryDelay = Math.min(activityInfo().attempt * 1000, longestMs);
  let message = 'nothing new';
  try {
    const found = await look();
    if (found !== undefined) return found;
  } catch (error) {
    if (!(error instanceof NotYet)) throw error;
    [nextRetryDelay, message] = [Math.max(nextRetryDelay, error.until - Date.now()), error.message];
  }
  throw ApplicationFailure.create({ message, nextRetryDelay, category: 'BENIGN' });
}
