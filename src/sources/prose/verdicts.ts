/**
 * Decides which parts of a document, such as sections and list items, are findings. The decision on one part is its
 * verdict. This file turns the probabilities for each part into verdicts that agree with one another.
 */
import { isContainer, listAncestors, type Part } from './part.ts';

/** A part is one `finding`, a `group` that contains findings, or `context` that is not filed. */
export type Verdict = 'finding' | 'group' | 'context';

/** The probability of each verdict, assuming that the part's parent is a group. They add up to 1. */
export type Odds = Record<Verdict, number>;

/** Verdicts that a person, a flag or an agent has chosen. They override the probabilities. */
export type Pins = Map<Part, Verdict>;

export interface Judge {
  oddsOf(part: Part): Odds;
  isFinished(part: Part): boolean;
}

/** The verdicts on the root and on every child of a group, in text order. */
export type Verdicts = Map<Part, Verdict>;

export function decideVerdicts(root: Part, judge: Judge, pins: Pins): Verdicts {
  const abovePin = new Set(
    [...pins].flatMap(([part, pin]) => (pin === 'context' ? [] : listAncestors(part))),
  );
  const verdicts: Verdicts = new Map();
  const visit = (part: Part, isTaken: boolean): void => {
    const own = pins.get(part) ?? (isTaken ? likeliestIfTaken(judge.oddsOf(part)) : 'context');
    const verdict = abovePin.has(part) ? 'group' : own;
    verdicts.set(part, verdict);
    if (verdict !== 'group') return;
    // If a person picks one item from a section that is otherwise left out, the other items stay left out.
    const taken = own === 'context' ? new Set() : pickLikeliest(part.children, judge);
    for (const child of part.children) visit(child, taken.has(child));
  };
  visit(root, !pins.has(root) && judge.oddsOf(root).context <= 0.5);
  return verdicts;
}

/**
 * Chooses which of a group's children have something to file. A group must contain a finding, so the best-scoring
 * children are chosen even if all scores are low.
 */
function pickLikeliest(parts: Part[], judge: Judge): Set<Part> {
  const holds = (part: Part): number => 1 - judge.oddsOf(part).context;
  const best = parts.reduce((most, part) => Math.max(most, holds(part)), 0);
  const least = best > 0.5 ? 0.5 : best * 0.7;
  return new Set(parts.filter((part) => holds(part) > least));
}

export function listFindings(verdicts: Verdicts): Part[] {
  return [...verdicts.keys()].filter((part) => verdicts.get(part) === 'finding');
}

export function likeliestIfTaken({ finding, group }: Odds): Verdict {
  return group > finding ? 'group' : 'finding';
}

/**
 * Returns the pins (forced verdicts) that give a part this verdict. A group must yield at least `least` findings. If
 * there would be fewer, some children are pinned too. They are chosen as a set, such as the items of one list, and the
 * set most likely to hold findings wins.
 */
export function pinsFor(part: Part, verdict: Verdict, judge: Judge, least = 1): Pins {
  const pins: Pins = new Map([[part, verdict]]);
  if (least > 1 && part.children.some((child) => !isProperty(child) && judge.oddsOf(child).context < 1))
    for (const property of part.children.filter(isProperty)) pins.set(property, 'context');
  if (verdict !== 'group' || listFindings(decideVerdicts(part, judge, pins)).length >= least) return pins;
  const runs = new Map<unknown, Part[]>();
  for (const child of part.children) {
    const key = isContainer(child) ? child : child.kind;
    const run = runs.get(key) ?? [];
    runs.set(key, run);
    for (const member of isContainer(child) ? child.children : [child])
      if (!judge.isFinished(member) && !pins.has(member)) run.push(member);
  }
  const promise = (run: Part[]): number =>
    Number(run.length >= least) +
    run.reduce((sum, member) => sum + 1 - judge.oddsOf(member).context, 0) / (run.length || 1);
  const [best = []] = [...runs.values()].sort((a, b) => promise(b) - promise(a));
  for (const member of best) {
    const isOnlyWay = best.length < least && member.children.length > 0;
    const inner = pinsFor(
      member,
      isOnlyWay ? 'group' : likeliestIfTaken(judge.oddsOf(member)),
      judge,
      isOnlyWay ? least : 1,
    );
    for (const [pinned, pin] of inner) pins.set(pinned, pin);
  }
  return pins;
}

/**
 * Returns true for a field with a one-word value, such as "Priority: P2". When a section is split, such a field does
 * not become a finding.
 */
const isProperty = ({ kind, words, children }: Part): boolean =>
  kind === 'field' && children.length === 0 && /^[!-~]{1,20}$/.test(words);
