import { getClient } from '@temporalio/activity';
import { ignoring, overGrpc } from '../engine/workflows.ts';
import { reconcile } from '../executions/reconcile.ts';
import type { Store } from '../store/store.ts';
import type { Engine } from '../watch/context.ts';
import { poll } from '../watch/poll.ts';
import type { WatchDetails, WatchRequest } from '../watch/record.ts';
import { stopAll } from '../watch/stop.ts';
import { admitStored, type Dependencies, executionId } from './execution.ts';

export type WatchActivities = ReturnType<typeof mainActivities>;

/**
 * These activities run on the machine that has the git repository. Their argument `taskQueue` is the queue on which to
 * start workflows.
 */
export type WatchHostActivities = ReturnType<typeof hostActivities>;

export function mainActivities({ store }: Dependencies) {
  return {
    async loadWatch() {
      const { request, details } = await admitStored<WatchRequest, WatchDetails>(store, 'watch', 'watch');
      return { hostQueue: request.queue, closing: Boolean(details.closing) };
    },
  };
}

export function hostActivities({ store }: Dependencies) {
  return {
    pollWatch: (taskQueue: string) => poll(store, createEngine(store, taskQueue), executionId()),

    /** Asks every `oncely work` job that this watch started to cancel. Returns true once they have all ended. */
    cancelWorks: (taskQueue: string) => stopAll(store, createEngine(store, taskQueue), executionId()),
  };
}

function createEngine(store: Store, taskQueue: string): Engine {
  const workflows = overGrpc((call) => call(getClient(), { taskQueue }));
  return {
    start: (id) => reconcile(store, workflows, id),
    async cancel(id) {
      await reconcile(store, workflows, id);
      await getClient().workflow.getHandle(id).cancel().catch(ignoring('WorkflowNotFoundError'));
    },
    isRunning: async (id) => (await workflows.describe(id)) === 'RUNNING',
  };
}
