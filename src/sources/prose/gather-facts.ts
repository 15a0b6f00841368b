/**
 * Measures each part of a document, such as a section or a list item, once. It also finds the parts that repeat
 * another part's title.
 */

import { append } from '../../contracts/collections.ts';
import type { Facts, Title } from './facts.ts';
import { dismisses, isFinished } from './finished.ts';
import type { Lines } from './lines.ts';
import { isContainer, isHeaded, type Part } from './part.ts';
import { findSeries } from './series.ts';
import { StandIns } from './stand-ins.ts';
import { BIT, findHints, isPartName, splitTerms } from './words.ts';

export const PLACE = /\w\.[a-z]{1,5}(?::\d|#L\d|`)|\w\/[\w-]{1,60}\.[a-z]{1,4}\b|\b[Ll]ines? \d|\bL\d{2}/;
const BOLD_LEAD = /^(?:\P{L}{1,4} )?\*\*([^*]{1,200})\*\*/u;
/** A word that appears in more titles than this is ignored when titles are compared, because it is too common. */
const COMMON = 12;

/**
 * Returns the facts of every part, in text order. `given` is a title from outside the text, such as a mail's subject.
 */
export function gatherFacts(
  root: Part,
  lines: Lines,
  given: string | undefined,
  standIns = new StandIns(),
): Facts[] {
  const all: Facts[] = [];
  const titles = new Map<string, Title>();
  const titleOf = (words: string): Title => {
    const title = titles.get(words) ?? {
      words,
      terms: splitTerms(words),
      hints: findHints(words),
      isPartName: isPartName(words),
      uses: 0,
    };
    if (title.uses++ === 0) titles.set(words, title);
    return title;
  };
  const visit = (part: Part, parent: Facts | undefined): Facts => {
    const opening = (part === root ? (given ?? (root.words || firstWords(root))) : part.words).slice(0, 200);
    const title = titleOf(
      part.kind === 'field' ? (part.name ?? '') : (BOLD_LEAD.exec(opening)?.[1] ?? part.name ?? opening),
    );
    const rest = title.words === opening ? '' : opening.replace(title.words, '');
    let [codeLines, text] = [0, rest];
    for (
      let at = part.next;
      at < (part.kind === 'paragraph' ? part.to : (part.children[0]?.from ?? part.to));
      at++
    ) {
      if (lines.literal[at]) codeLines++;
      else if (text.length < 400 && lines.all[at]) text += ` ${lines.all[at]?.slice(0, 400)}`;
    }
    const facts: Facts = {
      part,
      parent,
      children: [],
      members: [],
      order: all.length,
      lastOrder: 0,
      title,
      terms: rest ? [...title.terms, ...splitTerms(rest)] : title.terms,
      textHints: title.hints | (text ? findHints(text) : 0),
      isFinished: isFinished(part),
      isDismissed: dismisses(opening) || dismisses(text),
      places: Number(PLACE.test(opening) || PLACE.test(text)),
      codeLines,
      echoOfEarlier: 0,
      echoOfLater: 0,
      series: undefined,
    };
    all.push(facts);
    for (const child of standIns.listMeasured(part)) {
      const inner = visit(child, facts);
      facts.children.push(inner);
      for (const member of isContainer(child) ? inner.members : [inner]) facts.members.push(member);
      facts.isDismissed ||=
        inner.isDismissed &&
        !isHeaded(child) &&
        child.kind !== 'row' &&
        (child.kind !== 'item' || inner.title.isPartName);
      facts.places += inner.places;
      facts.codeLines += inner.codeLines;
    }
    facts.lastOrder = all.length - 1;
    return facts;
  };
  visit(root, undefined);
  findEchoes(all);
  findSeries(all);
  return all;
}

/**
 * Returns true if the document is meeting minutes or a postmortem. That is judged from keywords in its title and in
 * the titles of its first sections.
 */
export function areMinutes(root: Facts): boolean {
  return [root, ...root.members.slice(0, 8)].some(({ title }) => title.hints & BIT.meeting);
}

/** Returns the first line's words, to serve as the title of a document that has no title heading. */
function firstWords({ children: [first] }: Part): string {
  return first && !isContainer(first) && !first.number ? first.words : '';
}

/** Measures how much each part repeats a more detailed one, as the items of a recap or an index do. */
function findEchoes(all: Facts[]): void {
  const sizeOf = ({ part }: Facts): number => part.to - part.from;
  const candidates = all.filter(
    ({ part, parent, title }) =>
      parent && !isContainer(part) && !title.isPartName && part.kind !== 'paragraph',
  );
  const stems = new Map(candidates.map((facts) => [facts, listStems(facts)]));
  const holders = new Map<string, Facts[]>();
  for (const [facts, own] of stems) for (const stem of own) append(holders, stem, facts);
  const weightOf = (stem: string): number => 1 / Math.sqrt(holders.get(stem)?.length ?? 1);
  for (const [facts, own] of stems) {
    const shared = new Map<Facts, number>();
    for (const stem of own) {
      const others = holders.get(stem) ?? [];
      if (others.length < 2 || others.length > COMMON) continue;
      for (const other of others) {
        const isApart =
          other.parent !== facts.parent && (other.lastOrder < facts.order || facts.lastOrder < other.order);
        const saysMore =
          sizeOf(other) > sizeOf(facts) ||
          other.part.words.length > facts.part.words.length * 1.5 ||
          sizeOf(other) === sizeOf(facts);
        if (isApart && saysMore && (isHeaded(other.part) || other.part.kind !== 'line'))
          shared.set(other, (shared.get(other) ?? 0) + weightOf(stem));
      }
    }
    for (const [other, weight] of shared) {
      const echo = Math.min(
        1,
        weight / Math.sqrt(Math.min(own.length, 8) * Math.min(stems.get(other)?.length ?? 1, 8)) / 0.5,
      );
      if (other.order < facts.order) facts.echoOfEarlier = Math.max(facts.echoOfEarlier, echo);
      else facts.echoOfLater = Math.max(facts.echoOfLater, echo);
    }
  }
}

function listStems({ terms }: Facts): string[] {
  const telling = terms
    .slice(0, 16)
    .filter(
      (term) =>
        (term.length > 2 || term > '\u3000') &&
        !(findHints(term, [term]) & (BIT.filler | BIT.severity | BIT.command)),
    );
  return [...new Set(telling.map((term) => term.slice(0, 5)))];
}
