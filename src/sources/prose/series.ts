/**
 * Groups the similarly formatted parts of a document, such as the items of one list, into a series. The parts in a
 * series are usually either all findings or all something else.
 */
import type { Facts, Series } from './facts.ts';
import { isContainer, isHeaded } from './part.ts';
import { BIT, namesActionsOnly } from './words.ts';

const SETS_APART =
  BIT.summary |
  BIT.context |
  BIT.praise |
  BIT.done |
  BIT.plan |
  BIT.action |
  BIT.advice |
  BIT.findings |
  BIT.severity |
  BIT.meeting |
  BIT.tick;

/**
 * Returns true if a title may be a section's name, such as "Summary". `hints` has one bit for each kind of keyword in
 * the title. `words` is the title's word count.
 */
export function setsApart(hints: number, words: number): boolean {
  return words < 5 && (hints & SETS_APART) !== 0;
}

/**
 * Assigns each part to a series. The items of a list form one series. Numbered parts with the same parent also form
 * one. Headings of the same level form one too, except those with a name such as "Summary".
 */
export function findSeries(all: Facts[]): void {
  const byKey = new Map<unknown, Series>();
  for (const facts of all) {
    const key = seriesKey(facts);
    if (key === undefined) continue;
    facts.series = byKey.get(key) ?? { parts: [], lines: 0 };
    byKey.set(key, facts.series);
    facts.series.parts.push(facts);
    facts.series.lines += facts.part.to - facts.part.from;
  }
}

function seriesKey(facts: Facts): unknown {
  const { part, parent, title } = facts;
  // An entry marked "Action:" joins no series, because it differs from the discussion around it.
  if (!parent || facts.isFinished || namesActionsOnly(title.words, title.hints)) return undefined;
  if (isContainer(parent.part) || part.number !== undefined) return parent;
  if (part.kind === 'field' && title.uses > 1 && !title.isPartName) return title;
  if (!isHeaded(part) || isNamed(title)) return undefined;
  const holdsHeadings = facts.members.some((member) => isHeaded(member.part));
  return `${part.kind} ${part.level} ${holdsHeadings} ${parent.parent && isNamed(parent.title) ? parent.order : ''}`;
}

export function isNamed(title: Facts['title']): boolean {
  return title.isPartName || setsApart(title.hints, title.terms.length);
}
