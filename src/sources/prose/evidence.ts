/**
 * Builds the input for the small neural network ("the model") that decides which parts of a document are findings. A
 * part is a section, a list item or the like. A trait is something measured about a part, such as its length or
 * whether it is numbered. The input for one part has its traits, the traits of the parts around it, and its position.
 * That is one number for each name in `EVIDENCE`, plus a few words.
 */

import { groupBy } from '../../contracts/collections.ts';
import type { Facts } from './facts.ts';
import { areMinutes } from './gather-facts.ts';
import { isContainer, isHeaded } from './part.ts';
import { TRAITS } from './traits.ts';
import { BIT } from './words.ts';

const MEASURES = Object.values(TRAITS);
const NAMES = Object.keys(TRAITS);
const NONE: Traits = new Float32Array(NAMES.length);
/** To average the traits of more parts than this, only a sample of this size is measured. */
const SAMPLE = 40;

const ADVICE = BIT.action | BIT.advice | BIT.plan;

const SCOPES = [
  'own',
  'listOrTable',
  'parent',
  'above',
  'siblings',
  'members',
  'within',
  'document',
  'sections',
] as const;
/**
 * For each of these traits, the model also gets three counts of how often the trait occurs. One count is for the
 * inside of the part. The other two are for the text before and after the enclosing section.
 */
const LANDMARKS = [
  'namesFindings',
  'namesActions',
  'namesAdvice',
  'namesContext',
  'fullFinding',
  'onlyNamesActions',
  'openTask',
  'finished',
  'meetingInTitle',
  'stepsInTitle',
  'identifier',
  'time',
];
const POSITIONS = [
  'bias',
  'siblings',
  'first',
  'last',
  'start',
  'share',
  'depth',
  'shareOfParent',
  'numberedAlike',
  'sameFirstMember',
  'shareOfSeries',
  'shareOfMembersSeries',
  'inShortNotes',
  'inMinutes',
  'adviceAfterFindings',
] as const;
const SECTION_NAMES = LANDMARKS.slice(0, 4);

export const EVIDENCE: string[] = [
  ...SCOPES.flatMap((scope) => NAMES.map((name) => `${scope}.${name}`)),
  ...LANDMARKS.flatMap((name) =>
    ['count.within', 'count.before', 'count.after'].map((scope) => `${scope}.${name}`),
  ),
  ...SECTION_NAMES.map((name) => `nearestName.${name}`),
  ...POSITIONS,
];

export interface Evidence {
  values: Float32Array;
  /** The word stems in the titles of the part and of the items or sections directly inside it, each with a weight. */
  words: Map<string, number>;
}

type Traits = Float32Array;

/** Makes counts grow logarithmically, so that a long document does not outweigh all other evidence. */
const damped = (value: number): number => (value <= 1 ? value : 1 + Math.log(value) / 2);

export function createEvidenceReader(all: Facts[]): (facts: Facts) => Evidence {
  const root = all[0] as Facts;
  const own = memoize((facts: Facts): Traits => {
    const traits = new Float32Array(NAMES.length);
    for (let at = 0; at < traits.length; at++) traits[at] = damped(Number(MEASURES[at]?.(facts)));
    return traits;
  });
  const meanOf = (parts: Facts[]): Traits => {
    if (parts.length < 2) return parts[0] ? own(parts[0]) : NONE;
    const mean = new Float32Array(NAMES.length);
    const count = Math.min(parts.length, SAMPLE);
    for (let step = 0; step < count; step++) {
      const traits = own(parts[Math.floor((step * parts.length) / count)] as Facts);
      for (let at = 0; at < mean.length; at++) mean[at] = (mean[at] ?? 0) + (traits[at] ?? 0) / count;
    }
    return mean;
  };
  const parentOf = ({ parent }: Facts): Facts | undefined =>
    parent && isContainer(parent.part) ? parent.parent : parent;
  /** Returns the maximum of each trait over a part and its ancestors, without the root. */
  const upTo = memoize((facts: Facts): Traits => {
    const outer = parentOf(facts);
    if (!outer) return NONE;
    const traits = upTo(outer);
    return own(facts).map((value, at) => Math.max(value, traits[at] ?? 0));
  });
  const seriesIn = memoize((parent: Facts) => {
    const byKind = groupBy(parent.children, ({ part }) => part.kind);
    return new Map([...byKind].map(([kind, parts]) => [kind, { parts, mean: meanOf(parts) }]));
  });
  const totals = LANDMARKS.map((name) => {
    const total = new Uint32Array(all.length + 1);
    for (const facts of all)
      total[facts.order + 1] =
        (total[facts.order] ?? 0) + Number(facts !== root && Boolean(TRAITS[name]?.(facts)));
    return total;
  });
  const sections = meanOf(root.members);
  const length = root.part.to - root.part.from || 1;
  const shareOfSeries = (facts: Facts | undefined): number =>
    facts?.series && facts.series.parts.length > 1 ? facts.series.lines / length : 0;
  const isShort = all.length < 40 && length < 60;
  const isMinutes = areMinutes(root);
  const firstFinding =
    all.find(
      (facts) =>
        TRAITS.fullFinding?.(facts) || (facts.part.number && isHeaded(facts.part) && facts.parent !== root),
    )?.lastOrder ?? all.length;
  const isAdvice = (facts: Facts | undefined): boolean =>
    facts !== undefined &&
    facts !== root &&
    ((facts.children.length > 0 &&
      (facts.title.hints & ADVICE) !== 0 &&
      !(facts.title.hints & (BIT.severity | BIT.findings))) ||
      isAdvice(facts.parent));

  return (facts) => {
    const { part, members } = facts;
    const parent = parentOf(facts);
    const series = (facts.parent && seriesIn(facts.parent).get(part.kind)) ?? { parts: [facts], mean: NONE };
    const scopes: Record<(typeof SCOPES)[number], Traits> = {
      own: own(facts),
      listOrTable: facts.parent && facts.parent !== parent ? own(facts.parent) : NONE,
      parent: parent ? own(parent) : NONE,
      above: parent ? upTo(parent) : NONE,
      siblings: series.parts.length > 1 ? series.mean : NONE,
      members: meanOf(members),
      within: meanOf(
        all.slice(facts.order + 1, facts.lastOrder + 1).filter((inner) => !isContainer(inner.part)),
      ),
      document: own(root),
      sections,
    };
    const values = new Float32Array(EVIDENCE.length);
    SCOPES.forEach((scope, at) => void values.set(scopes[scope], at * NAMES.length));
    let next = SCOPES.length * NAMES.length;
    const section = facts.parent?.parent ? facts.parent : facts;
    for (const total of totals) {
      const count = (from: number, to: number): number => damped((total[to] ?? 0) - (total[from] ?? 0));
      values[next++] = count(facts.order + 1, facts.lastOrder + 1);
      values[next++] = count(0, section.order);
      values[next++] = count(section.lastOrder + 1, all.length);
    }
    let [named, depth] = [NONE, 0];
    for (let outer = parent; outer; outer = parentOf(outer), depth++) {
      const traits = own(outer);
      if (named === NONE && SECTION_AT.some((at) => traits[at])) named = traits;
    }
    for (const at of SECTION_AT) values[next++] = named[at] ?? 0;
    const others = series.parts.slice(0, 8).filter((other) => other !== facts);
    const shareOf = (test: (other: Facts) => boolean): number =>
      others.filter(test).length / (others.length || 1);
    const positions: Record<(typeof POSITIONS)[number], number> = {
      bias: 1,
      shareOfSeries: shareOfSeries(facts),
      shareOfMembersSeries: shareOfSeries(members.at(-1)),
      inShortNotes: Number(isShort),
      inMinutes: Number(isMinutes),
      adviceAfterFindings: Number(!isMinutes && isAdvice(facts) && firstFinding < facts.order),
      siblings: damped(series.parts.length - 1),
      first: Number(series.parts[0] === facts),
      last: Number(series.parts.at(-1) === facts),
      start: (part.from - root.part.from) / length,
      share: (part.to - part.from) / length,
      depth: damped(depth),
      shareOfParent: facts.parent
        ? (part.to - part.from) / (facts.parent.part.to - facts.parent.part.from || 1)
        : 1,
      numberedAlike: shareOf((other) => Boolean(other.part.number) === Boolean(part.number)),
      sameFirstMember: members[0] ? shareOf((other) => other.members[0]?.title === members[0]?.title) : 0,
    };
    for (const name of POSITIONS) values[next++] = positions[name];
    return { values, words: weighWords(facts, parent) };
  };
}

const SECTION_AT = SECTION_NAMES.map((name) => NAMES.indexOf(name));

/**
 * Collects the words that the model gets for a part, each with a weight. If a section has a short title, the words of
 * that title also count for the items and paragraphs directly in the section.
 */
function weighWords(facts: Facts, parent: Facts | undefined): Map<string, number> {
  const words = new Map<string, number>();
  const isName = ({ terms, children }: Facts): boolean => terms.length <= 6 && children.length > 0;
  const add = (source: Facts, weight: number): void => {
    const prefix = isName(source) ? 'name ' : 'text ';
    for (const term of source.terms.slice(0, 25)) {
      const word = prefix + term.slice(0, 6);
      if (term > '9~') words.set(word, (words.get(word) ?? 0) + weight);
    }
  };
  add(facts, isName(facts) ? 2 : 1);
  if (parent?.parent && isName(parent) && !isHeaded(facts.part)) add(parent, 2);
  const members = facts.members.slice(0, 8).filter((member) => !isName(member));
  for (const member of members) add(member, 1 / members.length);
  return words;
}

function memoize<T>(compute: (facts: Facts) => T): (facts: Facts) => T {
  const known: T[] = [];
  return (facts) => (known[facts.order] ??= compute(facts));
}
