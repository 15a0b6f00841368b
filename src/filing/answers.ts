/**
 * The two answers in a review that leave no marker on the run's own target, so that the home must remember them:
 * sending a finding elsewhere, and skipping a likely duplicate.
 */
import type { Decision } from '../contracts/issue-run.ts';
import type { Answer, FindingRecord, FingerprintedFinding } from '../store/findings.ts';
import type { Store } from '../store/store.ts';
import { TrackerNotes } from '../store/tracker-notes.ts';

const notesOf = (store: Store, target: string): TrackerNotes => new TrackerNotes(store, `answers/${target}`);

/** A finding goes where it was sent also with other words. A skip holds only for these words. */
export function answerNames({ fingerprints }: FingerprintedFinding, skipped = false): string[] {
  const { wording, gist, position, identity, topic } = fingerprints;
  return [wording, gist, position, ...(skipped ? [] : [identity, topic])].flatMap((name) => name ?? []);
}

/** Gives each finding its earlier answer, and returns those as decisions. */
export async function recallAnswers(
  store: Store,
  target: string,
  findings: FingerprintedFinding[],
): Promise<Decision[]> {
  const answers = await notesOf(store, target).all<Answer>();
  return findings.flatMap((finding): Decision | [] => {
    finding.answer = answerNames(finding)
      .map((name) => answers.get(name))
      .find(Boolean);
    if (!finding.answer) return [];
    return {
      finding: finding.index,
      ...(finding.answer.to ? { to: finding.answer.to } : { action: 'skip' }),
    };
  });
}

/** For a finding that was filed or skipped. */
export async function rememberAnswer(
  store: Store,
  target: string,
  { finding, decision, advice }: FindingRecord,
): Promise<void> {
  if (finding.change || !decision) return;
  const skipped = decision.action === 'skip';
  const to = decision.to === target ? undefined : decision.to;
  if (!skipped && !to) return finding.answer && forgetAnswers(store, target, answerNames(finding));
  if (skipped && !advice?.duplicateOf) return;
  const answer: Answer = skipped ? { duplicateOf: advice?.duplicateOf } : { to };
  for (const name of answerNames(finding, skipped)) await notesOf(store, target).write(name, answer);
}

export async function forgetAnswers(store: Store, target: string, names: string[]): Promise<void> {
  for (const name of names) await notesOf(store, target).forget(name);
}
