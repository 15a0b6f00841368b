import { CancellationScope } from '@temporalio/workflow';

/** Runs `work` to its end whatever happens. A cancel only makes `cancelled()` true. */
export function withDeferredCancel<T>(work: (cancelled: () => boolean) => Promise<T>): Promise<T> {
  const outer = CancellationScope.current();
  return CancellationScope.nonCancellable(() => work(() => outer.consideredCancelled));
}

/** Rejects if the workflow was cancelled, which is how Temporal learns that it obeyed. */
export async function confirmCancel(): Promise<void> {
  const scope = CancellationScope.current();
  if (scope.consideredCancelled) await scope.cancelRequested;
}
