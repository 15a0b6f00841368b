/**
 * Guesses the titles and texts under which release 0.1.0 may have filed a finding. That release split documents by
 * other rules, so a finding could get another title or end on another line. A guess matches an issue only if it is
 * exact, so a wrong guess does no harm. The patterns are copied from 0.1.0, and must not be improved. A "part" is a
 * piece of a document, such as a section, a list item or a paragraph. A "wording" is a title together with a text.
 */

import { isBlank, isRule, type Lines, trimmed } from '../../sources/prose/lines.ts';
import { isContainer, listAncestors, listParts, type Part } from '../../sources/prose/part.ts';
import { splitNumber } from '../../sources/prose/tokens.ts';
import { buildWording } from '../../sources/prose/wording.ts';
import { isPartName } from '../../sources/prose/words.ts';
import type { FormerWording } from '../../sources/reading.ts';
import { makeTitle } from '../../sources/title.ts';

const NUMBER = [
  /^(?:#?\d{1,5}(?:\.\d{1,3})*(?:[.):]| [-–—])\s+|\d{1,5}[、．）]\s*|[([]\d{1,5}[)\]]\s+|#\d{1,5}\s+|\d{1,2}(?:\.\d{1,2})+\s+(?=\p{Lu})|\d\ufe0f?\u20e3\s*|[一二三四五六七八九十]{1,3}、)/u,
  /^(?:finding|issue|bug|problem|defect|item|task|vulnerability|observation|befund|fehler|problème|problema|hallazgo|проблема|问题|問題)\s*(?:#|no\.? ?)?[A-Z]{0,4}-?\d{1,5}(?:\s*[.:：)–—]\s*|\s+-\s+|\s+(?=[[(])|$)/iu,
  /^(?!P\d|S3|EC2|V\d|CWE|CVE|UTF|SHA|MD5|ISO|RFC|TLS|HTTP|ES\d|IE\d)(?:\[[A-Z]{1,5}-?\d{1,3}\]:?|[A-Z]{1,5}-?\d{1,3}(?:[.:)]| [-–—]))\s+/,
];
const MAX_ENDS = 12;
const MAX_PIECES = 30;

/** Returns the lines from `from` to `to` as an issue would show them, with each picture replaced by its name. */
type Show = (from: number, to: number) => string[];

/**
 * Lists the titles and texts that 0.1.0 may have given `part`. `today` holds the opening line, title and end line that
 * the current release gives it.
 */
export function formerWordings(
  part: Part,
  next: Part[],
  today: { words: string; title: string; to: number },
  lines: Lines,
  show: Show,
): FormerWording[] {
  const ends = listEnds(part, next, today.to, lines);
  const isPlain =
    (part.kind === 'item' || part.kind === 'heading') &&
    !part.name &&
    /^(?:\d+[.)])?$/.test(part.number ?? '');
  // Most findings are read today exactly as 0.1.0 read them.
  if (
    isPlain &&
    ends.size === 1 &&
    today.title === today.words &&
    (today.words.length < 50 || part.kind === 'heading')
  )
    return [];
  const openings = listOpenings(part, today.words, lines);
  return [...ends].flatMap((to) =>
    openings.flatMap(({ words, title, bodyAt }) =>
      to === today.to && words === today.words && title === today.title
        ? []
        : {
            ...buildWording(
              title,
              words,
              show(bodyAt, to),
              bodyAt > part.from && (isHeading(part) || lines.all[part.from]?.startsWith('#') === true),
            ),
            holds: to < today.to ? 'less' : undefined,
          },
    ),
  );
}

/**
 * Release 0.1.0 sometimes split a single report into one finding for each section or item. This lists those findings.
 */
export function formerPieces(root: Part, lines: Lines, show: Show): FormerWording[] {
  const pieces = listParts(root).filter(
    ({ kind }) => kind === 'heading' || kind === 'item' || kind === 'signpost',
  );
  return pieces.slice(0, MAX_PIECES).flatMap((part) => {
    const [, to] = trimmed(lines, part.from, part.to);
    if (to - part.from > 500) return [];
    const wordings = formerWordings(part, [], { words: part.words, title: '', to }, lines, show);
    return wordings.map((wording) => ({ ...wording, holds: 'piece' }));
  });
}

const isHeading = ({ kind, level }: Part): boolean =>
  kind === 'heading' || (kind === 'document' && level > 0);

interface Opening {
  words: string;
  title: string;
  bodyAt: number;
}

function listOpenings(part: Part, words: string, { all, literal }: Lines): Opening[] {
  const line = all[part.from] ?? '';
  const variants = new Set(words ? [words] : []);
  if (part.number && part.kind !== 'item')
    variants.add(
      splitNumber(
        line
          .replace(/^ *#{1,6} */, '')
          .replace(/ #+$/, '')
          .trim(),
        NUMBER,
      )[1],
    );
  // Release 0.1.0 dropped the field's name from a line such as "Action: Send the figures" or "Title: …".
  if (part.name || part.kind === 'document') variants.add(line.replace(/^[^:：]*[:：][*_]*\s*/, '').trim());
  if (part.name && part.kind === 'item') variants.add(line.replace(/^\s*\S+\s+(?:\[.\] )?/, '').trimEnd());

  const openings = new Map<string, Opening>();
  const add = (words: string, opening: string, bodyAt: number): void => {
    const title = makeTitle(opening);
    if (title) openings.set(`${words}\n${title}`, { words, title, bodyAt });
  };
  const bodyAt = Math.max(part.next, part.from + 1);
  for (const variant of variants) {
    const sentence = isHeading(part)
      ? variant
      : joinWrappedLines(variant, all.slice(bodyAt, Math.min(part.to, bodyAt + 8)));
    for (const opening of new Set([
      variant,
      sentence,
      ...(isHeading(part) ? [] : [extractBoldLead(sentence)]),
    ]))
      add(variant, opening, bodyAt);
  }
  const [first] = part.children;
  if (part.kind === 'document' && first?.kind === 'heading' && first.from === part.from)
    add(first.words, first.words, first.next);
  // If a text had no opening line, or only a generic one such as "Summary", 0.1.0 used one of its first lines as the
  // title.
  const isBare = part.kind === 'document' || part.kind === 'paragraph' || part.kind === 'label' || !words;
  for (
    let at = part.from, tried = 0;
    isBare && at < part.to && tried < (part.kind === 'document' || !words ? 4 : 1);
    at++
  ) {
    if (literal[at] || isBlank(all[at])) continue;
    const opening = (all[at] ?? '')
      .slice(0, 2000)
      .replace(/^\s*(?:#{1,6}|[-*+•>]|\d+[.)])\s+(?:\[[ xX]\] )?/, '');
    add(
      '',
      joinWrappedLines(opening, all.slice(at + 1, Math.min(part.to, at + 5))),
      part.kind === 'document' || words ? part.from : bodyAt,
    );
    tried++;
  }
  return [...openings.values()];
}

/**
 * Lists the lines at which 0.1.0 may have ended the finding `part`. `next` holds the parts that lie between this
 * finding and the next one.
 */
function listEnds(part: Part, next: Part[], today: number, lines: Lines): Set<number> {
  const ends = [today, part.to];
  if (part.kind === 'heading') {
    for (const sibling of next) if (isPartName(sibling.words)) ends.push(sibling.to);
  } else if (part.kind !== 'document') {
    // In 0.1.0 a finding either included the text that followed it, or stopped at its first unindented line.
    for (const sibling of next) ends.push(sibling.to);
    if (part.kind !== 'item' || (part.number && part.parent?.children.at(-1) === part))
      ends.push(...listSectionEnds(part));
    if (part.kind === 'item' && part.to > part.next && /^\S/.test(lines.all[part.next] ?? ''))
      ends.push(part.next);
    const inner = part.children.flatMap((child) =>
      isContainer(child) && child.level > part.level ? [] : child,
    );
    const outdented = inner.find(({ level }) => level <= part.level);
    if (
      outdented &&
      (part.kind === 'item' || part.kind === 'field' || /^\d/.test(lines.all[part.from] ?? ''))
    )
      ends.push(outdented.from, outdented.next, ...inner.slice(-3).map(({ from }) => from));
  }
  // In 0.1.0 the last finding stopped at a horizontal rule or a sign-off near its end.
  const last = part.to === today ? today : trimmed(lines, part.from, part.to)[1];
  for (let at = last - 1; at > Math.max(part.from + 1, last - 8); at--)
    if (isRule(lines.all[at] ?? '')) ends.push(at);
  return new Set(ends.slice(0, MAX_ENDS).map((to) => (to === today ? to : trimmed(lines, part.from, to)[1])));
}

/**
 * Lists the lines at which the sections that contain `part` end. Only lines within 100 lines of the start of `part`
 * are included.
 */
function listSectionEnds(part: Part): number[] {
  const ends = listAncestors(part).map(({ to }) => to);
  const section = listAncestors(part).find(({ kind }) => kind === 'heading' || kind === 'document');
  const later = section && section.children.length < 100 ? section.children : [];
  const starts = later.filter(
    ({ from, kind }) => from > part.from && (kind === part.kind || kind === 'heading'),
  );
  return [starts[0]?.from ?? 0, ...ends].filter(
    (to) => to > part.to && to - part.from < 100 && to <= (starts[0]?.from ?? to),
  );
}

function joinWrappedLines(first: string, rest: string[]): string {
  let sentence = first;
  for (const line of rest) {
    if (
      sentence.length < 50 ||
      sentence.length > 250 ||
      /[.!?:*]$/.test(sentence) ||
      !/^\s*\p{Ll}+(?![:\p{L}])/u.test(line)
    )
      break;
    sentence += ` ${line.trim()}`;
  }
  return sentence;
}

function extractBoldLead(words: string): string {
  const [, tag = '', lead] = /^(\[\w+\] )?\*\*([^*]{1,200})\*\*/.exec(words) ?? [];
  return lead ? tag + lead.replace(/[.:]$/, '') : words;
}
