import { readStates } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { liveWorks } from '../work/record.ts';
import type { BacklogCache } from './backlog-cache.ts';
import { deriveWorkId, type QueueInputs } from './queue.ts';
import type { Scope, WatchDetails } from './record.ts';

/** Loads from the database what `buildQueue` needs to decide which issues are ready. */
export async function loadQueueInputs(
  store: Store,
  scope: Scope,
  { works, failedStarts }: WatchDetails,
  { issues, pullRequests }: BacklogCache,
): Promise<QueueInputs> {
  const live = (await liveWorks(store)).filter(({ request }) => request.target === scope.target);
  const existing = await readStates(
    store,
    issues.map((issue) => deriveWorkId(issue, scope)),
  );
  return {
    ...{ scope, works, failedStarts, pullRequests },
    liveWorks: new Map(live.map(({ execution, request }) => [request.issue.number, execution.id])),
    existing: new Set(existing.keys()),
    now: Date.now(),
  };
}
