import type { WatchQueue } from '../contracts/watch.ts';
import type { Store } from '../store/store.ts';
import type { Tracker } from '../trackers/tracker.ts';
import { waitOutBriefly } from '../trackers/with-tracker.ts';
import { checkScope, scopeOf, type WatchOptions } from './options.ts';
import { queueOf } from './queue.ts';
import { NEW_DETAILS } from './record.ts';
import { situationOf } from './situation.ts';
import { shownHold } from './status.ts';
import { emptySurvey, ownPullRequests, updateSurvey } from './survey.ts';

/** The queue that a new watch would have. It writes nothing to the tracker. */
export async function dryRun(store: Store, tracker: Tracker, options: WatchOptions): Promise<WatchQueue> {
  const scope = await scopeOf(store.home, tracker.target, options);
  const { target, label, issues, everyMs, limits } = scope;
  const survey = emptySurvey();
  await checkScope(tracker, scope);
  await waitOutBriefly(target, () => updateSurvey(survey, tracker, scope));
  const queue = queueOf(survey.issues, await situationOf(store, scope, NEW_DETAILS, survey));
  const details = { ...NEW_DETAILS, queue, openPullRequests: ownPullRequests(survey) };
  return { target, label, issues, everyMs, limits, queue, hold: shownHold(scope, details, Date.now()) };
}
