import { OncelyError } from '../../contracts/errors.ts';
import { LIMITS, tooManyFindings } from '../../contracts/limits.ts';
import { plural } from '../../contracts/text.ts';
import { emptySource } from '../decode.ts';
import { picturesIn } from '../pictures.ts';
import {
  type Contents,
  type EmbeddedFile,
  type Leftover,
  nameOf,
  type ReadFinding,
  type ReadOptions,
  type Source,
} from '../reading.ts';
import { findingOf } from './finding.ts';
import { frontMatterOf, withFrontMatter } from './front-matter.ts';
import { firstFilled, isBlank, isRule, type Lines, linesOf, trimmed, uncoloured } from './lines.ts';
import { marksOf } from './marks.ts';
import type { Block, Span } from './span.ts';
import { headingsOfLevel, splitHeadings } from './split-headings.ts';
import { splitMinutes } from './split-minutes.ts';
import { isStatement, roleOf } from './vocabulary.ts';

export interface ProseOptions extends ReadOptions {
  /** Plain text, where indentation does not make code. */
  plain?: boolean;
  /** A title from outside the text, such as a mail's subject, for when the text is one finding. */
  title?: string;
  /** The pictures that the source carries, by the address that the text shows them under. */
  carried?: Map<string, EmbeddedFile>;
  /** Names the place of lines `from` to `to`, for a source that has no lines of its own. */
  placeOf?(from: number, to: number): string;
}

const SIGN_OFF =
  /^\W{0,3}(?:let me know|would you like|want me to|do you want me|shall i|should i|happy to|hope this helps|(?:best |kind )?regards\b|thanks\W*$|cheers\W*$)/i;

/** Splits Markdown or plain text into findings. Every format that holds running text ends here. */
export async function readProse(text: string, source: Source, options: ProseOptions): Promise<Contents> {
  const lines = linesOf(text, options.plain ?? false);
  const front = await frontMatterOf(lines);
  const from = front?.next ?? 0;
  const document: Block = { from, to: lines.all.length, marks: marksOf(uncoloured(lines), from), above: [] };
  const title = front?.title ?? options.title;
  const [start, end] = trimmed(lines, from, document.to);
  if (start === end && !title) throw emptySource(source);

  const parts = split(lines, document, source, { ...options, title });
  const open = parts.filter((span) => span.mark?.task !== 'done');
  if (open.length > LIMITS.findings) throw tooManyFindings(nameOf(source));
  const placeOf = options.placeOf ?? ((a, b) => (b - a > 1 ? `lines ${a + 1}-${b}` : `line ${a + 1}`));
  const context = { lines, source, placeOf, carried: options.carried, map: options.map };

  if (parts.length === 0) {
    const opener = document.marks.find(
      (mark) => mark.line === start && (mark.kind === 'heading' || mark.name?.toLowerCase() === 'title'),
    );
    const mark =
      title || opener?.role === 'part' || (opener?.role === 'frame' && opener.level > 1) ? undefined : opener;
    const finding = findingOf(
      { from: start, to: end, above: [], mark },
      { ...context, title },
    ) as ReadFinding;
    const notes = options.one
      ? []
      : ['No structure sets findings apart, so the whole source is one finding.'];
    return { findings: [front ? withFrontMatter(finding, front) : finding], leftovers: [], notes };
  }

  const findings: ReadFinding[] = [];
  const used = open.filter((span) => {
    const finding = findingOf(span, context);
    return finding && findings.push(finding);
  });
  const notes = [`Split into ${plural(findings.length, 'finding')} by ${structureOf(parts)}.`];
  if (open.length < parts.length)
    notes.push(`Left out ${plural(parts.length - open.length, 'finished task')}.`);
  if (used.length < open.length)
    notes.push(`Left out ${plural(open.length - used.length, 'row')} without a title.`);
  const leftovers: Leftover[] = [];
  for (const [a, b] of gaps(lines, used)) {
    const { text, mentions, embedded } = picturesIn(lines, a, b, options.carried);
    leftovers.push({ place: placeOf(a, b), text });
    const [first] = findings;
    first?.mentions.push(...mentions);
    first?.embedded.push(...embedded);
    for (const name of [...mentions, ...embedded.map((file) => file.name)]) {
      notes.push(
        `The image ${name} (${placeOf(a, b)}) stands in no finding${first ? ', so it goes to the first' : ''}.`,
      );
    }
  }
  return { findings, leftovers, notes };
}

/** No spans means that the whole document is one finding. */
function split(lines: Lines, document: Block, source: Source, { one, level, title }: ProseOptions): Span[] {
  if (one) return [];
  if (level !== undefined) {
    const spans = headingsOfLevel(document, level);
    if (spans.length > 0) return spans;
    const levels = [
      ...new Set(document.marks.filter((mark) => mark.kind === 'heading').map((mark) => mark.level)),
    ].sort();
    const advice =
      levels.length > 0 ? `Its levels are ${levels.join(', ')}.` : 'It has no headings: leave out --level.';
    throw new OncelyError('bad_input', `${nameOf(source)} has no heading of level ${level}. ${advice}`);
  }
  const actions = splitMinutes(lines, document);
  if (actions.length > 0) return actions;
  const spans = splitHeadings(lines, document);
  // Under a title that states one fault, a list gives that fault's details.
  if (
    title &&
    isStatement(title) &&
    spans.every(({ mark, from, to }) => mark?.kind === 'item' && to - from < 3)
  )
    return [];
  const last = spans.at(-1);
  if (last) last.to = beforeFooter(lines, last);
  return spans;
}

/** Where the last finding ends, if a sign-off or a short footer under a rule follows it. */
function beforeFooter(lines: Lines, span: Span): number {
  const [from, to] = trimmed(lines, span.from, span.to);
  let end = span.to;
  for (let at = to - 1; at > Math.max(from + 1, to - 8) && !lines.literal[at]; at--) {
    const line = lines.all[at] ?? '';
    if (SIGN_OFF.test(line) && isBlank(lines.all[at - 1])) end = at;
    if (!isRule(line) || !isBlank(lines.all[at - 1])) continue;
    const below = lines.all[firstFilled(lines, at, to)] ?? '';
    return roleOf(below.split(':', 1)[0] ?? '') === 'part' ? end : at;
  }
  return end;
}

function* gaps(lines: Lines, spans: Span[]): Generator<[number, number]> {
  let at = 0;
  for (const span of [...spans, { from: lines.all.length, to: lines.all.length }]) {
    const [from, to] = trimmed(lines, at, span.from);
    if (from < to) yield [from, to];
    at = span.to;
  }
}

function structureOf(spans: Span[]): string {
  const names = spans.map(({ mark, header }) => {
    if (header !== undefined) return 'table rows';
    if (mark?.kind === 'heading') return `headings of level ${mark.level}`;
    if (mark?.number) return 'numbers';
    return mark?.kind === 'item' ? 'list items' : mark ? 'title lines' : 'blocks of text';
  });
  // Intl.ListFormat takes longer to load than most notes take to split.
  return [...new Set(names)].join(' and ');
}
