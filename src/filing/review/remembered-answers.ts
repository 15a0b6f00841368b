/**
 * The two answers in a review that leave no marker on the run's own target, so that the home must remember them:
 * sending a finding elsewhere, and skipping a likely duplicate.
 */
import { digest } from '../../contracts/digest.ts';
import type { Decision } from '../../contracts/issue-run.ts';
import type { Answer, FindingRecord, FingerprintedFinding } from '../../store/findings.ts';
import type { Store } from '../../store/store.ts';
import { TrackerNotes } from '../../store/tracker-notes.ts';
import type { RunRequest } from '../run.ts';

const notesOf = (store: Store, target: string): TrackerNotes => new TrackerNotes(store, `answers/${target}`);

type Scope = Pick<RunRequest, 'target' | 'project'>;

/** A finding goes where it was sent also with other words. A skip holds only for these words. */
export function answerNames({ fingerprints }: FingerprintedFinding, skipped = false): string[] {
  const former = (fingerprints.former ?? []).filter(({ holds }) => !holds);
  return [fingerprints, ...former].flatMap(({ wording, gist, position, steady, identity, topic }) =>
    [wording, gist, position, steady, ...(skipped ? [] : [identity, topic])].flatMap((name) => name ?? []),
  );
}

/** An answer about a key, a set or a tool's finding holds only in the project where it was given. */
const suffixesOf = ({ project }: Scope): string[] =>
  project?.exclusive ? project.names.map((name) => `/${digest(name)}`) : [];

/** Gives each finding its earlier answer, and returns those as decisions. */
export async function recallAnswers(
  store: Store,
  scope: Scope,
  findings: FingerprintedFinding[],
): Promise<Decision[]> {
  const answers = await notesOf(store, scope.target).all<Answer>();
  if (answers.size === 0) return [];
  const suffixes = [...suffixesOf(scope), ''];
  return findings.flatMap((finding): Decision | [] => {
    finding.answer = answerNames(finding)
      .flatMap((name) => suffixes.map((suffix) => answers.get(name + suffix)))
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
  scope: Scope,
  { finding, decision, advice }: FindingRecord,
): Promise<void> {
  const { target } = scope;
  if (finding.change || !decision) return;
  const skipped = decision.action === 'skip';
  const to = decision.to === target ? undefined : decision.to;
  if (!skipped && !to) return finding.answer && forgetAnswers(store, target, answerNames(finding));
  if (skipped && !advice?.duplicateOf) return;
  const answer: Answer = skipped ? { duplicateOf: advice?.duplicateOf } : { to };
  const suffix = suffixesOf(scope).at(-1) ?? '';
  for (const name of answerNames(finding, skipped)) await notesOf(store, target).write(name + suffix, answer);
}

export async function forgetAnswers(store: Store, target: string, names: string[]): Promise<void> {
  for (const name of names) await notesOf(store, target).forget(name);
}
