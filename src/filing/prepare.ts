/** Settles what to write for one entry, from the tracker as it is now, or holds the entry for a person. */
import { problemOf } from '../contracts/errors.ts';
import type { Snapshot } from '../contracts/issue-state.ts';
import { amendFinding, type Change, type FindingRecord, type PlannedWrite } from '../store/findings.ts';
import type { Store } from '../store/store.ts';
import type { Tracker } from '../trackers/tracker.ts';
import { decided } from './draft.ts';
import { planChange } from './life/changes.ts';
import { fingerprintsToLocate, knownAt, planWrite } from './planned-write.ts';
import { awaitsReview, lifeOf, type StoredRun } from './run.ts';
import { secretIn } from './secrets.ts';

/** `group` is the entry, then the findings merged into it. Gives nothing for an entry that it holds. */
export async function prepare(
  store: Store,
  run: StoredRun,
  tracker: Tracker,
  group: [FindingRecord, ...FindingRecord[]],
): Promise<PlannedWrite | undefined> {
  const [record] = group;
  if (record.plan) return record.plan;
  const { id } = run.execution;
  const { index, change } = record.finding;
  if (change && record.decision?.action === 'skip')
    return { action: 'skip', issue: change.issue, members: [] };
  // A change that is held needs no request.
  const held = awaitsReview(run, record);
  const plan = change
    ? held
      ? undefined
      : await freshChange(tracker, record, change)
    : await freshWrite(run, tracker, group);
  if (plan && !plan.amend && !postsText(plan)) return plan;
  if (!plan || (held && plan.action !== 'none')) {
    await amendFinding(store, id, index, { outcome: 'held' });
    return undefined;
  }
  if (!tracker.remote) return plan;

  for (const member of postsText(plan) ? group : []) {
    const secret = await secretIn(decided(member), tracker, record.decision?.allowSecret);
    if (!secret) continue;
    await amendFinding(store, id, index, { outcome: 'held', advice: { ...record.advice, plan, secret } });
    return undefined;
  }
  // From here on the finding is in doubt until it has an outcome, and a later attempt makes the same writes.
  await amendFinding(store, id, index, { plan });
  return plan;
}

async function freshChange(tracker: Tracker, record: FindingRecord, change: Change): Promise<PlannedWrite> {
  const { number } = change.issue;
  let now: Snapshot | undefined;
  try {
    // Only the tracker itself knows which comments were deleted.
    const live = await (change.kind === 'departure' ? tracker.reload(number) : tracker.get(number));
    now = await tracker.snapshot(number);
    if (now && live) now.comments = live.comments;
  } catch (error) {
    if (change.kind === 'asked' || problemOf(error).code !== 'not_found') throw error;
  }
  return withBefore(planChange(decided(record), change, now), now);
}

async function freshWrite(
  run: StoredRun,
  tracker: Tracker,
  group: [FindingRecord, ...FindingRecord[]],
): Promise<PlannedWrite> {
  const [record, ...merged] = group;
  async function planNow(): Promise<PlannedWrite> {
    const located = await tracker.locate(fingerprintsToLocate(group.map(({ finding }) => finding)));
    for (const { finding, advice, decision } of group) {
      const { wording, position } = finding.fingerprints;
      if (!position || advice?.match === null || decision?.action === 'create' || knownAt(finding, located))
        continue;
      // Without a match, another run may have filed it since the survey.
      const issue = advice?.match ? await tracker.snapshot(advice.match.number) : located.get(position);
      if (issue) located.set(wording, { ...issue, ...advice?.match });
    }
    return planWrite(
      decided(record),
      merged.map(decided),
      record.decision,
      located,
      lifeOf(run.request, tracker.target),
    );
  }

  let plan = await planNow();
  // The finding may be in a comment that the mirror skipped.
  const original = plan.action === 'create' ? record.advice?.duplicateOf?.issue : undefined;
  const likely = plan.action === 'comment' ? plan.issue : original;
  if (likely && (await tracker.readSkipped(likely.number))) plan = await planNow();
  if (!plan.issue || !changesFields(plan)) return plan;
  await tracker.reload(plan.issue.number);
  plan = await planNow();
  return withBefore(plan, plan.issue && (await tracker.snapshot(plan.issue.number)));
}

const postsText = ({ action }: PlannedWrite): boolean => action !== 'none' && action !== 'skip';

const changesFields = ({ action, amend }: PlannedWrite): boolean =>
  action === 'edit' || action === 'status' || amend !== undefined;

/** What an undo goes back to. */
function withBefore(plan: PlannedWrite, now: Snapshot | undefined): PlannedWrite {
  if (!now || !changesFields(plan)) return plan;
  const { comments: _, ...before } = now;
  return { ...plan, before };
}
