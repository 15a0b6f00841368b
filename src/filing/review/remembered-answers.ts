/**
 * Remembers two kinds of review answer for later runs: sending a finding to another tracker, and skipping a likely
 * duplicate. Neither answer writes anything to the run's main tracker, so both are kept in oncely's database.
 */
import { digest } from '../../contracts/digest.ts';
import type { Decision } from '../../contracts/issue-run.ts';
import type { Answer, FindingRecord, FingerprintedFinding } from '../../store/findings.ts';
import type { Store } from '../../store/store.ts';
import { TrackerNotes } from '../../store/tracker-notes.ts';
import type { RunRequest } from '../run.ts';

const openNotes = (store: Store, target: string): TrackerNotes =>
  new TrackerNotes(store, `answers/${target}`);

type Scope = Pick<RunRequest, 'target' | 'project'>;

/**
 * Lists the finding's fingerprints (identifying hashes) under which an answer is stored. A choice of tracker still
 * applies after the finding is reworded, but a decision to skip it does not.
 */
export function answerNames({ fingerprints }: FingerprintedFinding, skipped = false): string[] {
  const former = (fingerprints.former ?? []).filter(({ holds }) => !holds);
  return [fingerprints, ...former].flatMap(({ wording, gist, position, steady, identity, topic }) =>
    [wording, gist, position, steady, ...(skipped ? [] : [identity, topic])].flatMap((name) => name ?? []),
  );
}

/**
 * Returns suffixes for an answer's database key, which limit the answer to one project (repository or folder). This
 * limit applies with `--key` or `--sync`, and to reports from scanners and test runners.
 */
const projectSuffixes = ({ project }: Scope): string[] =>
  project?.exclusive ? project.names.map((name) => `/${digest(name)}`) : [];

/** Sets `answer` on each finding that was answered in an earlier review, and returns those answers as decisions. */
export async function recallAnswers(
  store: Store,
  scope: Scope,
  findings: FingerprintedFinding[],
): Promise<Decision[]> {
  const answers = await openNotes(store, scope.target).all<Answer>();
  if (answers.size === 0) return [];
  const suffixes = [...projectSuffixes(scope), ''];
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

/** Stores the answer for a finding that has just been filed or skipped. */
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
  const suffix = projectSuffixes(scope).at(-1) ?? '';
  for (const name of answerNames(finding, skipped))
    await openNotes(store, target).write(name + suffix, answer);
}

export async function forgetAnswers(store: Store, target: string, names: string[]): Promise<void> {
  for (const name of names) await openNotes(store, target).forget(name);
}
