import foundation from './001-foundation.ts';
import issueRuns from './002-issue-runs.ts';
import remoteTrackers from './003-remote-trackers.ts';
import remindersAndPlans from './004-reminders-and-plans.ts';
import reportOrder from './005-report-order.ts';

/** A migration's number is its place here. A released one never changes; add another. */
export const MIGRATIONS: readonly (readonly string[])[] = [
  foundation,
  issueRuns,
  remoteTrackers,
  remindersAndPlans,
  reportOrder,
];
