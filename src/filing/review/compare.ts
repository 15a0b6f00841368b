/**
 * Compares a run's findings and planned changes with the issues on a tracker, without writing anything. Reviews, dry
 * runs and `--yes` all use it.
 */
import { setImmediate } from 'node:timers/promises';
import { inParts } from '../../contracts/collections.ts';
import type { Advice, FindingRecord, FingerprintedFinding } from '../../store/findings.ts';
import type { Located, Tracker } from '../../trackers/tracker.ts';
import { matchFindings } from '../identity/matches.ts';
import { fingerprintsToLocate } from '../identity/recognise.ts';
import { planChange } from '../life/changes.ts';
import type { Life } from '../life/rules.ts';
import { planWrite, toMatch } from '../writing/planned-write.ts';

export interface TrackerComparison {
  /** The result for each finding or change, by its `index`. */
  advice: Map<number, Advice>;
  /** The numbers of the issues whose findings are in this run. */
  present: Set<number>;
  /**
   * The issues that `--sync` may close, by number. They are the ones that were under this `--sync` name when the
   * comparison began. A later issue may have been missed by the comparison, so its finding could wrongly seem to be
   * gone.
   */
  earlier: Set<number>;
}

/**
 * Compares the findings with the tracker. If `suggest` is true, similar issues are looked up for every finding.
 * Otherwise only new findings are checked for duplicates.
 */
export async function compareWithTracker(
  tracker: Tracker,
  records: FindingRecord[],
  life: Life,
  suggest: boolean,
): Promise<TrackerComparison> {
  const findings = records.map(({ finding }) => finding).filter(({ change }) => !change);
  const advice = new Map<number, Advice>();
  const present = new Set<number>();
  const members = life.set ? await tracker.members(life.set) : [];
  const earlier = new Set(members.map(({ number }) => number));
  const located = await locateAll(tracker, findings);
  const matches = await matchFindings(tracker, findings, located, life);
  /**
   * The sources that have at least one finding on the tracker. Each is a new version of a source that was filed before.
   */
  const revised = new Set<string>();

  for (const { finding } of records) {
    const { index, change } = finding;
    if (change) {
      advice.set(index, { plan: planChange(finding, change, await tracker.snapshot(change.issue.number)) });
      await setImmediate();
      continue;
    }
    const match = matches.get(index);
    let plan = planWrite({ ...finding, match }, [], undefined, located, life);
    if (plan.action === 'comment' && plan.issue && (await tracker.readSkipped(plan.issue.number))) {
      for (const found of await locateAll(tracker, [finding])) located.set(...found);
      plan = planWrite({ ...finding, match }, [], undefined, located, life);
    }
    const issue = plan.issue ?? finding.answer?.duplicateOf?.issue;
    if (issue) revised.add(finding.source);
    if (issue && !finding.closed) present.add(issue.number);
    advice.set(index, { plan, match: match && { ...toMatch(match), changed: match.changed } });
  }

  const isNew = ({ index }: FingerprintedFinding): boolean => advice.get(index)?.plan?.action === 'create';
  const compared = suggest ? findings : findings.filter(isNew);
  if (compared.length === 0) return { advice, present, earlier };
  const { createComparer } = await import('../identity/duplicates.ts');
  const compare = await createComparer(await tracker.texts(), compared);
  for (const finding of compared) {
    const { similar, duplicateOf, retitled } = compare(finding);
    const own: Advice = { ...advice.get(finding.index), ...(suggest && { similar }) };
    if (isNew(finding)) own.duplicateOf = duplicateOf;
    const number = own.duplicateOf?.issue?.number;
    // The similar issue may have been filed for an earlier wording of this finding. That is ruled out if another
    // finding in this run matches the issue.
    const original = number && !present.has(number) && (await tracker.snapshot(number));
    if (original && retitled && (earlier.has(number) || revised.has(finding.source))) {
      const match = { ...original, changed: true as const };
      own.plan = planWrite({ ...finding, match }, [], undefined, located, life);
      own.match = { ...toMatch(match), changed: true };
      if (!finding.closed) present.add(number);
    } else if (original && original.state === 'open' && earlier.has(number)) own.rewords = true;
    advice.set(finding.index, own);
    await setImmediate();
  }
  return { advice, present, earlier };
}

async function locateAll(tracker: Tracker, findings: FingerprintedFinding[]): Promise<Map<string, Located>> {
  const located = new Map<string, Located>();
  for (const some of inParts(findings)) {
    for (const found of await tracker.locate(fingerprintsToLocate(some))) located.set(...found);
    await setImmediate();
  }
  return located;
}
