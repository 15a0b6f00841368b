import {
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { WatchActivities, WatchHostActivities } from '../activities/watch.ts';
import { problemOf } from '../contracts/errors.ts';
import { hasEnded, type Status } from '../contracts/execution.ts';
import { WATCH } from '../contracts/watch.ts';
import { confirmCancel } from './cancellation.ts';
import { LOCAL, ON_HOST } from './options.ts';
import { refusal, report } from './report.ts';

const { admitWatch } = proxyLocalActivities<WatchActivities>(LOCAL);

/** All that a watch knows is in the store, so a new run needs nothing from the last. */
const EVENTS_IN_A_RUN = 1000;

/** Looks at a tracker again and again, and starts a work for each issue that is ready. */
export async function watch(): Promise<void> {
  const { taskQueue } = workflowInfo();
  const host = proxyActivities<WatchHostActivities>({
    ...ON_HOST,
    taskQueue: await CancellationScope.nonCancellable(admitWatch),
  });
  let end: Status | undefined;
  try {
    end = await keepLooking(host, taskQueue);
    await confirmCancel();
  } catch (error) {
    end = isCancellation(error)
      ? { state: 'cancelled', progress: 'cancelled, with the works that it had under way' }
      : { state: 'failed', progress: 'failed; its works go on', error: problemOf(error) };
  }
  if (!end) return continueAsNew({});
  const status = end;
  await CancellationScope.nonCancellable(async () => {
    if (status.state === 'cancelled') await host.stopWorks(taskQueue);
    await report(status);
  });
  if (status.error) throw refusal(status.error.code, status.error.message);
  await confirmCancel();
}

/** Gives undefined once this run's history is long enough. */
async function keepLooking(host: WatchHostActivities, taskQueue: string): Promise<Status | undefined> {
  let woken = false;
  setHandler(defineSignal(WATCH.wake), () => {
    woken = true;
  });
  for (let isFirst = true; workflowInfo().historyLength < EVENTS_IN_A_RUN; isFirst = false) {
    woken = false;
    const { status, isNews, restMs, busy } = await host.lookAtBacklog(taskQueue);
    if (hasEnded(status.state)) return status;
    if (isNews || isFirst) await report(status);
    let rested = false;
    if (busy) await Promise.race([host.awaitWorks(restMs), condition(() => woken || rested)]);
    else await condition(() => woken, restMs);
    rested = true;
  }
  return undefined;
}
