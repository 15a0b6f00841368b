/**
 * For `oncely file --extract-with`, an agent reads a document and lists possible issues, each with a title and a
 * quote. This file turns that list into findings (items to file). An item is kept only if its quote really is in the
 * document.
 */
import { oneLine, shorten } from '../../contracts/text.ts';
import type { Leftover, ReadFinding, Reading } from '../../sources/reading.ts';

export interface QuotedFinding {
  title: string;
  quote: string;
}

/** The minimum number of characters that a quote may have. A shorter one would be found in almost any text. */
const SHORTEST_QUOTE = 8;

export function parseQuotedFindings(list: unknown[]): QuotedFinding[] {
  return list.map((item) => {
    const { title, text, quote = text } = (item ?? {}) as Record<string, unknown>;
    return {
      title: oneLine(typeof title === 'string' ? title : ''),
      quote: typeof quote === 'string' ? quote : '',
    };
  });
}

/**
 * Makes one finding from each quote that occurs in `text`. Differences in white space are ignored. `whole` is the
 * entire document read as a single finding, and supplies the attachments.
 */
export function splitByQuotes(
  whole: ReadFinding,
  text: string,
  quoted: QuotedFinding[],
  agent: string,
): Omit<Reading, 'format'> {
  const locate = locator(text);
  const notes: string[] = [];
  const spans = quoted.flatMap(({ title, quote }) => {
    const span = quote.trim().length >= SHORTEST_QUOTE ? locate(quote) : undefined;
    if (!span)
      notes.push(
        `Left out "${shorten(title, 80)}": its quote is not in the source ("${shorten(oneLine(quote), 80)}").`,
      );
    return span ? [{ ...span, title }] : [];
  });
  spans.sort((a, b) => a.start - b.start);

  const findings: ReadFinding[] = [];
  const leftovers: Leftover[] = [];
  let covered = 0;
  const leave = (end: number): void => {
    const words = text.slice(covered, end).trim();
    if (words) leftovers.push({ place: `from character ${covered + 1}`, text: words });
  };
  for (const { start, end, title } of spans) {
    leave(start);
    covered = Math.max(covered, end);
    const quote = text.slice(start, end);
    const mentions = whole.mentions.filter((path) => quote.includes(path));
    findings.push({
      title: title || shorten(oneLine(quote), 80),
      text: quote,
      words: quote,
      labels: [],
      place: `from character ${start + 1}`,
      mentions,
      embedded: [],
    });
  }
  leave(text.length);
  const placed = new Set(findings.flatMap(({ mentions }) => mentions));
  findings[0]?.mentions.push(...whole.mentions.filter((path) => !placed.has(path)));
  findings[0]?.embedded.push(...whole.embedded);
  return {
    findings,
    leftovers,
    doubts: [],
    notes: [`${agent} named ${quoted.length}, of which ${findings.length} quote the source.`, ...notes],
  };
}

function locator(text: string): (quote: string) => { start: number; end: number } | undefined {
  const offsets = new Uint32Array(text.length);
  let count = 0;
  for (const { 0: word, index } of text.matchAll(/\S+/g)) {
    for (let at = 0; at < word.length; at++) offsets[count++] = index + at;
  }
  const squeezed = text.replace(/\s+/g, '');
  return (quote) => {
    const wanted = quote.replace(/\s+/g, '');
    const at = squeezed.indexOf(wanted);
    return at < 0 ? undefined : { start: offsets[at] ?? 0, end: (offsets[at + wanted.length - 1] ?? 0) + 1 };
  };
}
