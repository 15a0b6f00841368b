import { ApplicationFailure, CancelledFailure, type Context } from '@temporalio/activity';
import type { ActivityInterceptors } from '@temporalio/worker';
import { takeOverExecution } from '../src/activities/execution.ts';
import { messageOf, OncelyError } from '../src/contracts/errors.ts';
import { FAULT_TRIES, isFault, lastingFault } from '../src/contracts/faults.ts';
import { redact } from '../src/home/log.ts';
import { saveProgress } from '../src/store/executions.ts';
import type { Store } from '../src/store/store.ts';

export const HEARTBEAT_MS = 500;

/**
 * Wraps every activity, and sends heartbeats while it runs. The activity does not start if its workflow has been
 * restarted since it was scheduled. An `OncelyError` fails the activity without a retry, and so does a bug that occurs
 * several times. Temporal retries after any other error. Meanwhile the user sees that error as the progress text.
 */
export function interceptActivity(store: Store, context: Context): ActivityInterceptors {
  const { attempt, heartbeatTimeoutMs, isLocal, workflowExecution } = context.info;
  const show = (progress: string): Promise<unknown> =>
    saveProgress(store, workflowExecution?.workflowId ?? '', progress).catch(() => {});
  return {
    inbound: {
      async execute(input, next) {
        const beating = heartbeatTimeoutMs ? setInterval(() => context.heartbeat(), HEARTBEAT_MS) : undefined;
        try {
          await takeOverExecution(store);
          const result = await next(input);
          if (!isLocal) context.log.info('activity done');
          return result;
        } catch (error) {
          if (error instanceof CancelledFailure || error instanceof ApplicationFailure) throw error;
          if (context.cancellationSignal.aborted) throw new CancelledFailure('cancelled');
          const message = redact(messageOf(error));
          if (error instanceof OncelyError) throw ApplicationFailure.nonRetryable(message, error.code);
          if (isFault(error) && attempt >= FAULT_TRIES) {
            context.log.error('activity failed for good', { error });
            const lasting = redact(lastingFault(error).message);
            // The error is also saved as the progress text, so that the user sees it even if the workflow itself can
            // report nothing more.
            await show(lasting);
            throw ApplicationFailure.nonRetryable(lasting, 'internal');
          }
          context.log.error('activity failed, and will be tried again', { error });
          await show(`trying again after: ${message}`);
          // A library's error may carry a request and its headers, so only its message enters the history.
          throw ApplicationFailure.retryable(message);
        } finally {
          clearInterval(beating);
        }
      },
    },
  };
}
