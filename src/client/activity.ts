// The `oncely/activity` entry point, which makes activities in your own Temporal worker run only once.
// An "effect" is one thing that must happen only once, such as charging one order. oncely records each effect in its
// database under a unique key.
import { AsyncLocalStorage } from 'node:async_hooks';
import { ApplicationFailure, Context, type Info } from '@temporalio/activity';
import { getOrCreate } from '../contracts/collections.ts';
import { digest } from '../contracts/digest.ts';
import {
  type Attempt,
  type Found,
  NotSent,
  type OnceOptions,
  type OnceTiming,
  type Receiver,
} from '../contracts/effect.ts';
import { badInput, OncelyError } from '../contracts/errors.ts';
import { effectId } from '../effects/doubts.ts';
import { LONGEST_TIMEOUT_MS, sendOnce } from '../effects/send-once.ts';
import { homeAt } from '../home/home.ts';
import { openStore, type Store } from '../store/store.ts';

export { type Attempt, NotSent };

/**
 * The options of `once`. They may include `find`, your own function that checks whether the effect has already
 * happened. Its arguments are the effect's key and then the activity's arguments.
 */
export type ActivityOptions<Args extends unknown[], Result> = OnceTiming &
  Receiver<(effect: { key: string }, ...args: Args) => Found<Result>> & {
    /**
     * oncely's data folder. The effects are recorded in the database there, unless ONCELY_DATABASE_URL names another.
     * Default: ONCELY_HOME, else the platform's data folder.
     */
    home?: string;
  };

const attempts = new AsyncLocalStorage<Attempt>();
/** The open databases, by data folder. They are never closed, and do not keep the process from exiting. */
const stores = new Map<string, Promise<Store>>();

/**
 * Wraps an activity so that it runs once for its workflow ID and activity ID, however often Temporal retries it.
 *
 *     export const charge = once(async (order: Order) => {
 *       const { key, signal } = currentAttempt();
 *       return payments.charge(order, { idempotencyKey: key, signal });
 *     }, { receiver: 'keyed' });
 *
 * If an attempt's outcome is unknown and sending again is not safe, later attempts fail with the type `unconfirmed`
 * without running the activity. With Temporal's default retry policy, the workflow then waits until the user runs
 * `oncely confirm` or `oncely retry`.
 */
export function once<Args extends unknown[], Result>(
  activity: (...args: Args) => Result | Promise<Result>,
  options: ActivityOptions<NoInfer<Args>, NoInfer<Result>> = {},
): (...args: Args) => Promise<Result> {
  return async (...args) => {
    const context = Context.current();
    const { info } = context;
    const key = deriveKey(info);
    const { find } = options;
    const timeoutMs = Math.min(
      info.startToCloseTimeoutMs || info.scheduleToCloseTimeoutMs || 30_000,
      LONGEST_TIMEOUT_MS,
    );
    try {
      return await sendOnce<Result>(await openSharedStore(options.home), {
        id: effectId('activity', key),
        key,
        send: (attempt) => attempts.run(attempt, activity, ...args),
        options: {
          ...options,
          timeout: options.timeout ?? `${timeoutMs}ms`,
          summary:
            options.summary ??
            `${info.activityType} in ${info.workflowExecution?.workflowId ?? info.activityId}`,
          find: find && ((effect: { key: string }) => find(effect, ...args)),
        } as OnceOptions<Result>,
        wait(ms) {
          context.heartbeat(info.heartbeatDetails);
          return context.sleep(Math.min(ms, (info.heartbeatTimeoutMs || Infinity) / 2));
        },
      });
    } catch (error) {
      context.cancellationSignal.throwIfAborted();
      throw toActivityFailure(error);
    }
  };
}

/**
 * Call this inside an activity that `once` wraps. It returns the effect's key, which is 32 hex digits, and a signal
 * that aborts at the timeout.
 */
export function currentAttempt(): Attempt {
  const attempt = attempts.getStore();
  if (attempt) return attempt;
  throw badInput('Call currentAttempt() inside an activity that once() wraps.');
}

/**
 * Derives the effect's key from the workflow ID, the activity ID and the activity's type. The type is needed because
 * all activities of one `proxyActivities` call can share an ID. A numeric activity ID is also combined with the run
 * ID, because Temporal numbers activities from 1 again in each run.
 */
function deriveKey({ namespace, workflowExecution, activityType, activityId, isLocal }: Info): string {
  const run = /^\d+$/.test(activityId) ? [workflowExecution?.runId, isLocal] : null;
  return digest(namespace, workflowExecution?.workflowId, run, activityType, activityId);
}

function toActivityFailure(error: unknown): unknown {
  if (error instanceof NotSent && error.cause instanceof ApplicationFailure) return error.cause;
  if (!(error instanceof OncelyError)) return error;
  const { message, code, cause } = error;
  return ApplicationFailure.create({
    message,
    type: code,
    nonRetryable: code === 'bad_input',
    cause: cause instanceof Error ? cause : undefined,
  });
}

function openSharedStore(folder: string | undefined): Promise<Store> {
  const home = homeAt(folder);
  return getOrCreate(stores, home.root, () =>
    openStore(home).catch((error: unknown) => {
      stores.delete(home.root);
      throw error;
    }),
  );
}
