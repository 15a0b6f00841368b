/** Stops the works that are no longer wanted. */
import { codeHostOf } from '../code-hosts/open.ts';
import { hasEnded } from '../contracts/execution.ts';
import type { Store } from '../store/store.ts';
import { amendWork, readWork } from '../work/record.ts';
import { readBackground } from './backlog-cache.ts';
import type { Engine, PollContext } from './context.ts';
import { isUnderWay } from './limits.ts';
import { deriveWorkId } from './queue.ts';
import { amendSnapshot, amendWatch, readWatch, type WorkSnapshot } from './record.ts';
import { refreshSnapshots } from './work-snapshots.ts';

/** Notes which works have lost their label or their issue. */
export async function markUnwantedWorks(context: PollContext): Promise<void> {
  const { store, id } = context;
  for (const work of (await readWatch(store, id)).details.works) {
    if (!isUnderWay(work) || work.stopped) continue;
    const stopped = await whyUnwanted(context, work);
    if (!stopped) continue;
    await store.atomically(async () => {
      await amendSnapshot(store, id, work.id, { stopped });
      await amendWork(store, work.id, { log: `The watch stops it, as ${stopped}` });
    });
  }
}

async function whyUnwanted(
  { store, tracker, request, cache }: PollContext,
  work: WorkSnapshot,
): Promise<string | undefined> {
  const listed = cache.issues.find(({ number }) => number === work.issue.number);
  if (listed) {
    const isAskedAgain = (): boolean =>
      Boolean(listed.background?.request) && deriveWorkId(listed, request) !== work.id;
    // The cache of a worker that was frozen may be older than the work.
    if (isAskedAgain()) await readBackground(tracker.backlog, listed, request);
    // Another machine may take up the new request, and two works must not meet on one issue.
    return isAskedAgain() ? 'its label was removed and added again' : undefined;
  }
  // A listing may skip an issue while others move between its pages.
  const issue = await tracker.backlog.openIssue(work.issue.number);
  const label = request.label?.toLowerCase();
  if (issue)
    return !label || issue.labels.some((name) => name.toLowerCase() === label)
      ? undefined
      : 'its label was removed';
  // The work itself, or the merge of its pull request, may have closed the issue. It then ends by itself.
  const { phase, pullRequest } = (await readWork(store, work.id)).details;
  if (phase === 'finishing' && request.settings.close) return undefined;
  const pull = pullRequest && (await codeHostOf(tracker)?.get(pullRequest.number));
  return pull?.state === 'merged' ? undefined : 'its issue was closed';
}

/** Asks at every look until they have ended, since a request to cancel is lost with Temporal's database. */
export async function cancelUnwantedWorks(engine: Engine, works: WorkSnapshot[]): Promise<void> {
  for (const { id, state, stopped } of works) if (stopped && !hasEnded(state)) await engine.cancel(id);
}

/** For a watch that is cancelled. Returns whether all its works have ended. */
export async function stopAll(store: Store, engine: Engine, id: string): Promise<boolean> {
  const { details } = await amendWatch(store, id, async ({ details }) => ({
    closing: true,
    works: (await refreshSnapshots(store, details.works)).map((work) =>
      isUnderWay(work) ? { ...work, stopped: work.stopped ?? 'its watch was cancelled' } : work,
    ),
  }));
  await cancelUnwantedWorks(engine, details.works);
  return details.works.every(({ state }) => hasEnded(state));
}
