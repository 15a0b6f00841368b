import type { Concern, Proof } from '../../contracts/work.ts';
import type { ProofFacts } from './types.ts';

/**
 * Gives the verdict on a work's latest commit, or undefined while that commit's proof is unfinished. To the concerns
 * that the check's runs raised, it adds those that came later.
 */
export function buildProof({
  commit,
  evidence,
  objection,
  explanation,
  onPullRequest,
}: ProofFacts & { commit?: string }): Proof | undefined {
  const later = onPullRequest && onPullRequest.commit === commit ? onPullRequest.concerns : [];
  // A commit that an earlier release verified has no evidence, but red CI makes it doubtful all the same.
  if (!evidence || evidence.commit !== commit)
    return later.length > 0
      ? { verdict: 'doubtful', concerns: later, evidence: [], newFiles: [] }
      : undefined;
  const own: Concern[] = [...evidence.concerns];
  if (objection) own.push({ kind: 'objection', message: 'The reviewing agent still objects to the change.' });
  const concerns = [...own, ...later];
  return {
    verdict: concerns.length > 0 ? 'doubtful' : evidence.shown,
    concerns,
    evidence: evidence.lines,
    explanation: own.length > 0 ? explanation : undefined,
    newFiles: evidence.newFiles,
  };
}
