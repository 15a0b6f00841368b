/** Compares a run's entries with what a tracker has. It writes nothing, and serves the review, the dry run and `--yes` alike. */
import { setImmediate } from 'node:timers/promises';
import type { Advice, FindingRecord, FingerprintedFinding } from '../store/findings.ts';
import { inParts } from '../store/in-parts.ts';
import type { Located, Tracker } from '../trackers/tracker.ts';
import { planChange } from './life/changes.ts';
import type { Life } from './life/rules.ts';
import { fingerprintsToLocate, planWrite, refOf } from './planned-write.ts';
import { matchResults } from './rescans.ts';

export interface Survey {
  /** By index. */
  advice: Map<number, Advice>;
  /** The numbers of the issues that the findings have. */
  present: Set<number>;
  /** The numbers of the set's issues when it began. It may have missed the finding of one that joined since. */
  earlier: Set<number>;
}

/** Without `suggest`, only findings that would become issues are compared by their words. */
export async function survey(
  tracker: Tracker,
  records: FindingRecord[],
  life: Life,
  suggest: boolean,
): Promise<Survey> {
  const findings = records.map(({ finding }) => finding).filter(({ change }) => !change);
  const advice = new Map<number, Advice>();
  const present = new Set<number>();
  const earlier = new Set((life.set ? await tracker.members(life.set) : []).map(({ number }) => number));
  const located = await locateAll(tracker, findings);
  const matches = await matchResults(tracker, findings, located, life);

  for (const { finding } of records) {
    const { index, change, fingerprints } = finding;
    if (change) {
      advice.set(index, { plan: planChange(finding, change, await tracker.snapshot(change.issue.number)) });
      await setImmediate();
      continue;
    }
    const match = matches.get(index);
    if (match) located.set(fingerprints.wording, match);
    let plan = planWrite(finding, [], undefined, located, life);
    if (plan.action === 'comment' && plan.issue && (await tracker.readSkipped(plan.issue.number))) {
      for (const found of await locateAll(tracker, [finding])) located.set(...found);
      plan = planWrite(finding, [], undefined, located, life);
    }
    const issue = plan.issue ?? finding.answer?.duplicateOf?.issue;
    if (issue && !finding.closed) present.add(issue.number);
    advice.set(index, { plan, match: match && refOf(match) });
  }

  const isNew = ({ index }: FingerprintedFinding): boolean => advice.get(index)?.plan?.action === 'create';
  const compared = suggest ? findings : findings.filter(isNew);
  if (compared.length === 0) return { advice, present, earlier };
  const { comparerOf } = await import('./likeness/duplicates.ts');
  const compare = await comparerOf(await tracker.texts(), compared);
  for (const finding of compared) {
    const { similar, duplicateOf } = compare(finding);
    advice.set(finding.index, {
      ...advice.get(finding.index),
      ...(suggest && { similar }),
      ...(isNew(finding) && { duplicateOf }),
    });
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
