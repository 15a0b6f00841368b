/** Opens a tracker for a command that a person is waiting for, outside any workflow. */
import { setTimeout as sleep } from 'node:timers/promises';
import { OncelyError } from '../contracts/errors.ts';
import { NotYet } from '../store/once.ts';
import type { Store } from '../store/store.ts';
import type { TargetContext } from './targets/target.ts';
import type { Tracker } from './tracker.ts';

const LONGEST_WAIT_MS = 15_000;

/** Opens the tracker and calls `use`. `to` is the value of `--to` as the user wrote it. */
export async function withTracker<T>(
  store: Store,
  caller: TargetContext,
  to: string | undefined,
  use: (tracker: Tracker) => Promise<T>,
): Promise<T> {
  const { resolveTarget, secretsFor } = await import('./targets/target.ts');
  const { openTracker } = await import('./open.ts');
  const { target } = await resolveTarget(to, caller);
  const tracker = await openTracker(store, target, await secretsFor(target, caller));
  return waitOutBriefly(target, () => use(tracker));
}

/**
 * Calls `attempt`, and retries after any short pause that the tracker asks for. A long pause is reported as an error.
 */
export async function waitOutBriefly<T>(target: string, attempt: () => Promise<T>): Promise<T> {
  for (const deadline = Date.now() + LONGEST_WAIT_MS; ; ) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof NotYet)) throw error;
      if (error.until > deadline) {
        throw new OncelyError(
          'unreachable',
          `${target}: ${error.message}. Try again after ${new Date(error.until).toLocaleTimeString()}.`,
        );
      }
      await sleep(error.until - Date.now());
    }
  }
}
