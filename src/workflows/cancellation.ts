import { CancellationScope } from '@temporalio/workflow';

/** Runs `work` to its end even if the workflow is cancelled. `work` can call `cancelled()` to learn whether it was. */
export function withDeferredCancel<T>(work: (cancelled: () => boolean) => Promise<T>): Promise<T> {
  const outer = CancellationScope.current();
  return CancellationScope.nonCancellable(() => work(() => outer.consideredCancelled));
}

/**
 * Throws a cancellation error if the workflow was asked to cancel. Temporal records a workflow as cancelled only if it
 * ends with that error.
 */
export async function confirmCancel(): Promise<void> {
  const scope = CancellationScope.current();
  if (scope.consideredCancelled) await scope.cancelRequested;
}
