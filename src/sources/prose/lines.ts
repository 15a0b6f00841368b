import MarkdownIt, { type Token } from 'markdown-it';
import { tooMany } from '../../contracts/limits.ts';
import { UnclosedBlocks } from './unclosed.ts';

const MAX_LINES = 5_000_000;
const LITERAL_HTML = /^\s*<(?:!--|pre|code|script|style)/i;

export interface Lines {
  all: string[];
  /**
   * Holds 1 for each line of a code block or an HTML comment. Such lines are not searched for structure or pictures.
   */
  literal: Uint8Array;
  /** The code blocks and comments that have no closing line. Their ends are guessed. */
  unclosed: { from: number; to: number }[];
  /** Returns the address that the document defines for a link reference such as `[shot]`. */
  reference(label: string): string | undefined;
}

/** Splits a text into lines, and finds its code blocks. If `plain` is true, indented lines are not treated as code. */
export function parseLines(text: string, plain: boolean): Lines {
  const all = text.split('\n', MAX_LINES + 1);
  if (all.length > MAX_LINES) throw tooMany('The source', MAX_LINES, 'lines');
  const literal = new Uint8Array(all.length);
  const unclosed: Lines['unclosed'] = [];
  if (!/```|~~~|<[!a-z]|\]:| {4}|\t/i.test(text))
    return { all, literal, unclosed, reference: () => undefined };

  const parser = new MarkdownIt({ html: true }).disable(
    plain ? ['table', 'lheading', 'code'] : ['table', 'lheading'],
  );
  parser.validateLink = () => true;
  parser.normalizeLink = (url) => url;

  const drain = (tokens: Token[]): false => {
    for (const { type, map, content } of tokens) {
      const isLiteral =
        type === 'fence' || type === 'code_block' || (type === 'html_block' && LITERAL_HTML.test(content));
      if (isLiteral && map) literal.fill(1, map[0], map[1]);
    }
    tokens.length = 0;
    return false;
  };
  // Before each Markdown block is parsed, the tokens so far are processed and dropped. Keeping them all would take
  // many times the document's size in memory.
  parser.block.ruler.before('table', 'drain', (state) => drain(state.tokens));
  const blocks = new UnclosedBlocks(all);
  parser.block.ruler.before('fence', 'unclosed', (state, from) => {
    // Only top-level blocks are checked. An unclosed block inside an item or a quotation ends with it, and hides
    // nothing.
    const to = state.level === 0 ? blocks.guessEnd(from) : undefined;
    if (to === undefined) return false;
    unclosed.push({ from, to });
    literal.fill(1, from, to);
    state.line = to;
    return true;
  });
  const tokens: Token[] = [];
  const env: { references?: Record<string, { href: string; title: string }> } = {};
  parser.block.parse(text, parser, env, tokens);
  drain(tokens);

  return {
    all,
    literal,
    unclosed,
    reference: (label) => env.references?.[parser.utils.normalizeReference(label)]?.href,
  };
}

export function isBlank(line: string | undefined): boolean {
  return line === undefined || !/\S/.test(line);
}

export function measureIndent(line: string): number {
  return line.slice(0, line.search(/\S|$/)).replaceAll('\t', '    ').length;
}

export function isRule(line: string): boolean {
  return line.length < 400 && /^ {0,3}([-*_=─━—])(?: ?\1){2,}\s*$/.test(line);
}

function isFiller({ all, literal }: Lines, at: number): boolean {
  return isBlank(all[at]) || (!literal[at] && isRule(all[at] ?? ''));
}

/** Returns the first line that is neither blank nor a horizontal rule, or `to` if there is none. */
export function firstFilled(lines: Lines, from: number, to: number): number {
  let at = from;
  while (at < to && isFiller(lines, at)) at++;
  return at;
}

/** Returns the range without the blank lines and horizontal rules at its ends. */
export function trimmed(lines: Lines, from: number, to: number): [number, number] {
  const start = firstFilled(lines, from, to);
  let end = to;
  while (end > start && isFiller(lines, end - 1)) end--;
  return [start, end];
}

/** Formats a range of lines for a flag such as `--split`, as in `12-20`. */
export function lineRange(lines: Lines, from: number, to: number): string {
  const [start, end] = trimmed(lines, from, to);
  return end - start > 1 ? `${start + 1}-${end}` : `${start + 1}`;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with this character
const COLOUR_AT_AN_END = /^(?:\x1b\[[\d;]{0,20}m){1,4}|(?:\x1b\[[\d;]{0,20}m){1,4}$/g;

/**
 * Removes colour codes from the ends of lines, since they would hide the headings in saved terminal output. Findings
 * still quote the original lines.
 */
export function uncoloured(lines: Lines): Lines {
  if (!lines.all.some((line) => line.includes('\x1b'))) return lines;
  return { ...lines, all: lines.all.map((line) => line.replace(COLOUR_AT_AN_END, '')) };
}
