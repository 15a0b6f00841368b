import {
  CancellationScope,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  workflowInfo,
} from '@temporalio/workflow';
import type { CommandActivities, CommandHostActivities } from '../activities/command.ts';
import type { CommandResult } from '../contracts/command.ts';
import { commandStatus } from '../contracts/command-status.ts';
import { activityIdOfStep } from '../contracts/command-step.ts';
import { LOCAL, ON_HOST } from './options.ts';
import { report } from './report.ts';

const { admitCommand } = proxyLocalActivities<CommandActivities>(LOCAL);

type Host = (step: string) => CommandHostActivities;

/** Runs a stored command once, and leaves none of its processes behind. */
export async function command(): Promise<CommandResult> {
  const scope = CancellationScope.current();
  const { queue, timeoutMs, graceMs, round } = await CancellationScope.nonCancellable(admitCommand);
  const host: Host = (step) =>
    proxyActivities({
      ...ON_HOST,
      taskQueue: queue,
      activityId: activityIdOfStep(workflowInfo().workflowId, round, step),
      summary: step,
      // The activity's timeout is practically endless, because a command may run for any length of time. If the worker
      // that waits for the command dies, Temporal notices from the missing heartbeats.
      startToCloseTimeout: '10 years',
      cancellationType: 'TRY_CANCEL',
    });

  let leftovers = true;
  await untilCancelled(() => host('start').startCommand());
  if (!scope.consideredCancelled) {
    let exited = false;
    const watch = async (): Promise<void> => {
      leftovers = await host('wait for its exit').awaitExit();
      exited = true;
    };
    await Promise.all([
      untilCancelled(() => (timeoutMs ? CancellationScope.withTimeout(timeoutMs, watch) : watch())),
      CancellationScope.nonCancellable(() => report({ state: 'running', progress: 'running' })),
    ]);
    // The timeout has fired, but Temporal's timer also counts time during which the machine was asleep. That time
    // should not count, so the wait goes on until the command has had its full timeout with the machine awake.
    if (!exited && !scope.consideredCancelled) {
      await untilCancelled(async () => {
        leftovers = await host('make up for sleep').awaitExitInTime();
      });
    }
  }
  const cancelled = scope.consideredCancelled;

  return CancellationScope.nonCancellable(async () => {
    const stop = leftovers ? await stopProcesses(host, graceMs) : undefined;
    const ending = await host('finish').finishCommand();
    const timedOut = ending.interrupted && !cancelled && Boolean(timeoutMs) && !ending.inTime;
    const status = commandStatus(workflowInfo().workflowId, ending, { timedOut, stop });
    await report(status);
    return status.details;
  });
}

/**
 * Stops the command's processes: it sends TERM, waits for the grace period, sends KILL, and reports any process that
 * survived.
 */
async function stopProcesses(host: Host, graceMs: number): Promise<CommandResult['stop']> {
  const term = await host('TERM').terminate();
  if (term.reached > 0 && graceMs > 0) {
    await report({ state: 'running', progress: 'stopping: TERM was sent' });
    await untilCancelled(() =>
      CancellationScope.withTimeout(graceMs, () => host('grace period').awaitGone()),
    );
  }
  const { reached: killed, survivors, ...kill } = await host('KILL').killAll();
  const mismatches = [...new Set([...term.mismatches, ...kill.mismatches])];
  const acted = term.reached + killed + survivors.length + mismatches.length > 0;
  return acted ? { terminated: term.reached, killed, mismatches, survivors } : undefined;
}

/** Runs `work`, and returns normally if it is cancelled. Temporal reports a scope's timeout as a cancellation too. */
async function untilCancelled(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!isCancellation(error)) throw error;
  }
}
