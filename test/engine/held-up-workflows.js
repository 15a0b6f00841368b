import { CancellationScope, sleep, workflowInfo } from '@temporalio/workflow';

/** Stands still as in a frozen worker, for longer than the SDK allows by default. */
export async function heldUp() {
  await CancellationScope.nonCancellable(async () => {
    await Promise.resolve();
    const { now } = workflowInfo().unsafe;
    for (const until = now() + 5500; now() < until; );
  });
}

export async function isCancellable() {
  await sleep(1);
  return CancellationScope.current().cancellable;
}
