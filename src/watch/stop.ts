/** Stops the works that are no longer wanted. */
import { hasEnded } from '../contracts/execution.ts';
import type { Store } from '../store/store.ts';
import { amendWork, readWork } from '../work/record.ts';
import type { Engine, LookContext } from './context.ts';
import { isUnderWay } from './limits.ts';
import { amendTaken, amendWatch, readWatch, type TakenWork } from './record.ts';
import { refreshed } from './taken-works.ts';

/** Notes which works have lost their label or their issue. */
export async function callOffUnwanted(context: LookContext): Promise<void> {
  const { store, id, survey } = context;
  for (const work of (await readWatch(store, id)).details.works) {
    if (!isUnderWay(work) || work.stopped || survey.issues.some(({ number }) => number === work.issue.number))
      continue;
    const stopped = await whyUnwanted(context, work);
    if (!stopped) continue;
    await store.atomically(async () => {
      await amendTaken(store, id, work.id, { stopped });
      await amendWork(store, work.id, { tell: `The watch stops it, as ${stopped}` });
    });
  }
}

/** Asks about the issue itself, since a listing may skip one while others move between its pages. */
async function whyUnwanted(
  { store, tracker, request }: LookContext,
  work: TakenWork,
): Promise<string | undefined> {
  const issue = await tracker.backlog.openIssue(work.issue.number);
  const label = request.label?.toLowerCase();
  if (issue)
    return !label || issue.labels.some((name) => name.toLowerCase() === label)
      ? undefined
      : 'its label was removed';
  // The work itself, or the merge of its pull request, may have closed the issue. It then ends by itself.
  const { phase, pullRequest } = (await readWork(store, work.id)).details;
  if (phase === 'finishing' && request.settings.close) return undefined;
  const pull = pullRequest && (await tracker.pullRequests?.get(pullRequest.number));
  return pull?.state === 'merged' ? undefined : 'its issue was closed';
}

/** Asks at every look until they have ended, since a request to cancel is lost with Temporal's database. */
export async function cancelCalledOff(engine: Engine, works: TakenWork[]): Promise<void> {
  for (const { id, state, stopped } of works) if (stopped && !hasEnded(state)) await engine.cancel(id);
}

/** For a watch that is cancelled. Returns whether all its works have ended. */
export async function stopAll(store: Store, engine: Engine, id: string): Promise<boolean> {
  const { details } = await amendWatch(store, id, async ({ details }) => ({
    closing: true,
    works: (await refreshed(store, details.works)).map((work) =>
      isUnderWay(work) ? { ...work, stopped: work.stopped ?? 'its watch was cancelled' } : work,
    ),
  }));
  await cancelCalledOff(engine, details.works);
  return details.works.every(({ state }) => hasEnded(state));
}
