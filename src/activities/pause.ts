import { formatUtcTime } from '../contracts/text.ts';
import { NotYet } from '../store/once.ts';

/**
 * An activity returns this when a tracker asks it to wait. The workflow sleeps on a timer, and then calls the activity
 * again.
 */
export interface Pause {
  ms: number;
  reason: string;
}

export async function orPause<T>(attempt: () => Promise<T>): Promise<T | { pause: Pause }> {
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof NotYet)) throw error;
    return {
      pause: {
        ms: Math.max(error.until - Date.now(), 1),
        reason: `waiting until ${formatUtcTime(error.until)}: ${error.message}`,
      },
    };
  }
}
