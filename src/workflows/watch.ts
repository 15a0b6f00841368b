/**
 * The workflow behind `oncely watch`. A "watch" polls a tracker, and starts an `oncely work` job (a "work") for each
 * issue that is ready.
 */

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

const { loadWatch } = proxyLocalActivities<WatchActivities>(LOCAL);

/** After this many history events the workflow continues as new. The new run reads its whole state from the store. */
const EVENTS_IN_A_RUN = 1000;
/** A cancelled watch waits for its jobs to end. It checks on them this often, in case a job's signal was lost. */
const STOP_CHECK_INTERVAL = '30 seconds';

const CANCELLED: Status = { state: 'cancelled', progress: 'cancelled, with the works that it had under way' };

/**
 * Polls the tracker, and sleeps on a timer between polls. The `wake` signal ends the sleep early. It is sent when one
 * of the watch's jobs changes state, and when the watch is paused or resumed.
 */
export async function watch(): Promise<void> {
  const { taskQueue } = workflowInfo();
  let woken = false;
  setHandler(defineSignal(WATCH.wake), () => {
    woken = true;
  });
  const { hostQueue, closing } = await CancellationScope.nonCancellable(loadWatch);
  const host = proxyActivities<WatchHostActivities>({ ...ON_HOST, taskQueue: hostQueue });

  /** Returns the watch's final status, or undefined when it is time to continue as new. */
  async function pollUntilEnd(): Promise<Status | undefined> {
    for (let isFirst = true; workflowInfo().historyLength < EVENTS_IN_A_RUN; isFirst = false) {
      woken = false;
      const { status, statusChanged, sleepMs } = await host.pollWatch(taskQueue);
      if (hasEnded(status.state)) return status;
      if (statusChanged || isFirst) await report(status);
      await condition(() => woken, sleepMs);
    }
    return undefined;
  }

  async function stopWorks(): Promise<void> {
    for (woken = false; !(await host.cancelWorks(taskQueue)); woken = false)
      await condition(() => woken, STOP_CHECK_INTERVAL);
  }

  let end: Status | undefined;
  try {
    // `closing` is true if the watch was already cancelled in an earlier run of this workflow. That run was replaced
    // before all of the watch's jobs had stopped.
    end = closing ? CANCELLED : await pollUntilEnd();
    await confirmCancel();
  } catch (error) {
    end = isCancellation(error)
      ? CANCELLED
      : { state: 'failed', progress: 'failed; its works go on', error: problemOf(error) };
  }
  if (!end) return continueAsNew({});
  const status = end;
  await CancellationScope.nonCancellable(async () => {
    if (status.state === 'cancelled') await stopWorks();
    await report(status);
  });
  if (status.error) throw refusal(status.error.code, status.error.message);
  await confirmCancel();
}
