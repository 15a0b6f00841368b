/** Turns a labelled document into what the model learns from. */
import { createEvidenceReader, type Evidence } from '../../src/sources/prose/evidence.ts';
import type { Facts } from '../../src/sources/prose/facts.ts';
import { gatherFacts } from '../../src/sources/prose/gather-facts.ts';
import { parseLines } from '../../src/sources/prose/lines.ts';
import { parseOutline } from '../../src/sources/prose/outline.ts';
import { isContainer } from '../../src/sources/prose/part.ts';
import type { Verdict } from '../../src/sources/prose/verdicts.ts';
import type { Labelled } from './labels.ts';

export interface Example {
  evidence: Evidence;
  repo: string;
  weight: number;
  holds: boolean;
  /** Undefined where the question does not arise. */
  several: boolean | undefined;
}

/** A part within context is never asked about, but shows what context looks like. */
const WITHIN_CONTEXT = 0.2;

export function examplesOf(document: Labelled, weight: number): Example[] {
  const lines = parseLines(document.text, document.path.endsWith('.txt'));
  const all = gatherFacts(parseOutline(lines, 0), lines, undefined);
  const evidenceOf = createEvidenceReader(all);
  const verdicts = verdictsOf(all, document);
  const examples: Example[] = [];
  const visit = (facts: Facts, share: number): void => {
    const verdict = verdicts.get(facts);
    if (!verdict || facts.isFinished) return;
    const { parent, part, children } = facts;
    // A long series counts for more than a short one, but not by its length.
    const peers = parent ? parent.children.filter((other) => other.part.kind === part.kind).length : 0.25;
    const holds = verdict !== 'context';
    const several = holds && children.length > 0 && !isContainer(part) ? verdict === 'group' : undefined;
    examples.push({
      evidence: evidenceOf(facts),
      repo: document.repo,
      weight: (weight * share) / Math.sqrt(peers),
      holds,
      several,
    });
    if (verdict !== 'finding')
      for (const child of children) visit(child, verdict === 'group' ? share : WITHIN_CONTEXT);
  };
  visit(all[0] as Facts, 1);
  return examples;
}

/** A part that holds only optional findings has no verdict. */
function verdictsOf(all: Facts[], { findings, optional = [], single }: Labelled): Map<Facts, Verdict> {
  const verdicts = new Map<Facts, Verdict>();
  if (single) return verdicts.set(all[0] as Facts, 'finding');
  for (const facts of all.toReversed()) {
    const { part, children } = facts;
    const line = part.from + 1;
    const mayStart = facts.parent && !isContainer(part);
    // A paragraph and its first line start together, and the label means the line only if later lines have labels too.
    const isLater = (label: number): boolean => label > line && label <= part.to;
    if (mayStart && findings.includes(line) && !(part.kind === 'paragraph' && findings.some(isLater)))
      verdicts.set(facts, 'finding');
    else if (children.some((child) => (verdicts.get(child) ?? 'context') !== 'context'))
      verdicts.set(facts, 'group');
    else if (!(mayStart && optional.includes(line)) && children.every((child) => verdicts.has(child)))
      verdicts.set(facts, 'context');
  }
  return verdicts;
}
