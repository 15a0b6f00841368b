import { getClient, sleep } from '@temporalio/activity';
import { hasEnded } from '../contracts/execution.ts';
import { ignoring, overGrpc } from '../engine/workflows.ts';
import { reconcile } from '../executions/reconcile.ts';
import { readStates } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import type { Engine } from '../watch/context.ts';
import { look } from '../watch/look.ts';
import { readWatch, type WatchRequest } from '../watch/record.ts';
import { stopAll } from '../watch/stop.ts';
import { admitStored, type Dependencies, executionId } from './execution.ts';

export type WatchActivities = ReturnType<typeof mainActivities>;

/** These run on the queue of the host that has the repository. `taskQueue` is the one that workflows run on. */
export type WatchHostActivities = ReturnType<typeof hostActivities>;

const POLL_MS = 300;
/** Well within an activity's time limit. */
const LONGEST_WAIT_MS = 30 * 60_000;

export function mainActivities({ store }: Dependencies) {
  return {
    /** Returns the host's task queue. */
    admitWatch: async () => (await admitStored<WatchRequest>(store, 'watch', 'watch')).request.queue,
  };
}

export function hostActivities({ store }: Dependencies) {
  return {
    lookAtBacklog: (taskQueue: string) => look(store, engineOf(store, taskQueue), executionId()),

    /** Returns once a work's state is not what the last look saw, or the time is up. */
    async awaitWorks(ms: number) {
      const deadline = Date.now() + Math.min(ms, LONGEST_WAIT_MS);
      const live = (await readWatch(store, executionId())).details.works.filter(
        ({ state }) => !hasEnded(state),
      );
      while (Date.now() < deadline) {
        const states = await readStates(
          store,
          live.map(({ id }) => id),
        );
        if (live.some(({ id, state }) => states.get(id)?.state !== state)) return;
        await sleep(Math.min(POLL_MS, deadline - Date.now()));
      }
    },

    async stopWorks(taskQueue: string) {
      while (!(await stopAll(store, engineOf(store, taskQueue), executionId()))) await sleep(POLL_MS);
    },
  };
}

function engineOf(store: Store, taskQueue: string): Engine {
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
