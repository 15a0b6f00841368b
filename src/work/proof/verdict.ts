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
}: ProofFacts & { commit?: string }): Proof | undefined {
  if (!evidence || evidence.commit !== commit) return undefined;
  const concerns: Concern[] = [...evidence.concerns];
  if (objection)
    concerns.push({ kind: 'objection', message: 'The reviewing agent still objects to the change.' });
  return {
    verdict: concerns.length > 0 ? 'doubtful' : evidence.shown,
    concerns,
    evidence: evidence.lines,
    explanation: concerns.length > 0 ? explanation : undefined,
    newFiles: evidence.newFiles,
  };
}
