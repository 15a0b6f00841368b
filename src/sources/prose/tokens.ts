/** Classifies each line by itself, as a heading, a list item and so on. `outline.ts` decides how the lines nest. */
import { OncelyError } from '../../contracts/errors.ts';
import { LIMITS } from '../../contracts/limits.ts';
import { isBlank, isRule, type Lines, measureIndent } from './lines.ts';
import { newPart, type Part } from './part.ts';
import { isPartName } from './words.ts';

/** Only this many characters of a line are examined. Structure shows at its start, and a line may be megabytes long. */
const HEAD = 500;
const MAX_TOKENS = 25 * LIMITS.findings;
const NUMBER = [
  /^(?:#?\d{1,5}[a-z]?(?:\.\d{1,3})*(?:[.):]| [-–—])\s+|\d{1,5}[、．）]\s*|[([]\d{1,5}[)\]]\s+|#\d{1,5}\s+|\d{1,2}(?:\.\d{1,2})+\s+|\d\ufe0f?\u20e3\s*|[一二三四五六七八九十]{1,3}、|[①-⑳]\s*)/u,
  /^(?:finding|issue|bug|problem|defect|item|task|vulnerability|observation|befund|fehler|problème|problema|hallazgo|achado|проблема|问题|問題|문제)\s*(?:#|no\.? ?)?[A-Z]{0,4}-?\d{1,5}(?:\.\d{1,3})*(?:\s*[.:：)–—]\s*|\s+-\s+|\s+(?=[[(])|$)/iu,
  /^(?!P\d\b(?![-.]\d)|S3|EC2|V\d\.\d|CWE|CVE|UTF|SHA|MD5|ISO|RFC|TLS|HTTP|ES\d|IE\d)(?:\[[A-Z][A-Z\d]{0,7}(?:-[A-Z]{1,6})?[-.]?\d{1,4}\]:?\s+|[A-Z][A-Z\d]{0,7}(?:-[A-Z]{1,6})?[-.]?\d{1,4}[a-z]?(?:(?:[.:)]| [-–—·|])\s+|：\s*|(?<=-\d+|^[A-Z]\d+) ))/,
];
const ITEM =
  /^\s*(?:([-*+–·]\s+|[•◦▪‣●○・]\s*|-(?=\p{L}{2}|\[[ xX]?\]))|(\d{1,5}[.)]\s+|\(\d{1,5}\)\s+|\d{1,5}[、．）]\s*|\d{1,2}[.)](?=\p{L}{2})|[a-z]\)\s+)|(?=\[[ xX]?\] |[☐☑☒]))(?:(\[[ xX✓✔]?\](?:\s|(?=\p{L}))|[☐☑☒])\s*)?(?=\S)/u;
const FIELD = /^[*_]{0,2}([\p{L}][\p{L} /-]{0,30}?)[*_]{0,2} ?(?::[*_]{0,2}\s+|：[*_]{0,2}\s*)(?=\S)/u;
const BOLD_LINE = /^(?:\P{L}{1,4} )?(\*\*|__)(?:(?!\1).)+\1(?:[:：]|\s*\([^()]*\)|\s*\P{L}{1,4})?$/u;
const ACTION = /^(?:action(?: items?| points?)?|ai|follow[- ]up|next steps?|aufgabe)$/i;
const TABLE_RULE = /^[ |:]*-[ |:-]*$/;
const LOOKS_LIKE_CODE =
  /^\s*(?:#!|[\w.[\]]+ ?=|\$ |(?:for|if|while|def|import|export|sudo|cd|echo|npm|pip|git) )|[;{}\\]\s*$/;

/**
 * Returns one part for each line that shows structure, and for each paragraph. Code, horizontal rules and blank lines
 * are skipped.
 */
export function tokenize(lines: Lines, from: number): Part[] {
  const tokens: Part[] = [];
  for (let at = from; at < lines.all.length; at++) {
    const line = lines.all[at] ?? '';
    if (lines.literal[at] || isBlank(line) || isRule(line)) continue;
    const previous = tokens.at(-1);
    const token = isWrapped(line, lines.all[at - 1], lines.all[at + 1])
      ? undefined
      : tokenAt(lines, at, from);
    if (!token && previous?.to === at && !['heading', 'table', 'label', 'bold'].includes(previous.kind)) {
      previous.to++;
      continue;
    }
    if (tokens.push(token ?? newPart('paragraph', at, line.trim(), measureIndent(line))) > MAX_TOKENS) {
      throw new OncelyError(
        'too_large',
        `The source has over ${MAX_TOKENS.toLocaleString('en')} headings, items and paragraphs, more than ${LIMITS.findings.toLocaleString('en')} findings need. File it in parts.`,
      );
    }
    if (token) at = token.to - 1;
  }
  return tokens;
}

/**
 * Quickly tests whether a line is in the middle of a paragraph. Most lines of a large document are, so they can skip
 * the slower tests.
 */
function isWrapped(line: string, above: string | undefined, below = ''): boolean {
  return (
    (line.length > 70 ? /^[A-Za-z]{2}/ : /^[a-z]{2}/).test(line) &&
    !/[:：|]/.test(line) &&
    !/^\S+ #?\d|^\w+-?\d/.test(line.slice(0, 30)) &&
    !isBlank(above) &&
    !/^[=-]/.test(below)
  );
}

function tokenAt({ all }: Lines, at: number, first: number): Part | undefined {
  const whole = all[at] ?? '';
  const head = whole.slice(0, HEAD);
  const above = all[at - 1]?.slice(0, HEAD);
  const below = all[at + 1]?.slice(0, HEAD) ?? '';

  if (/^\s*>/.test(head) && !/\*\*/.test(head)) return undefined;
  const hashes = /^ {0,3}(#{1,6})\s+(?=\S)|^(#{2,6})(?=\p{L})/u.exec(head);
  if (hashes) {
    const level = (hashes[1] ?? hashes[2] ?? '').length;
    if (level === 1 && at > first && isComment(all, at)) return undefined;
    const words = whole.slice(hashes[0].length).trim();
    return numbered(newPart('heading', at, whole.length > HEAD ? words : words.replace(/ #+$/, ''), level));
  }
  const token = newPart('paragraph', at, whole.trim(), measureIndent(head));
  if (head.includes('|') && below.includes('|') && TABLE_RULE.test(below)) {
    token.kind = 'table';
    for (token.to = token.next = at + 2; all[token.to]?.includes('|'); ) token.to++;
    return token;
  }

  const item = ITEM.exec(head);
  const startsBlock = isBlank(above) || isRule(above ?? '');
  // Three dashes under a field or a list item are more often a separator between findings than a heading's underline.
  const underlined =
    /^(?:={3,}|-{4,}|[─━═~]{4,})\s*$/.test(below) || (/^---\s*$/.test(below) && !item && !FIELD.test(head));
  if (underlined && startsBlock && !item?.[1] && whole.length < 200 && !/[.。]$|^\[.*\]$/.test(token.words)) {
    const heading = newPart('heading', at, token.words, /^[=═]/.test(below) ? 1 : 2);
    heading.to = heading.next = at + 2;
    return numbered(heading);
  }
  if (item) {
    token.kind = 'item';
    token.words = whole.slice(item[0].length).trimEnd();
    token.number = item[2]?.trim();
    token.name = matchField(token.words)?.[1];
    if (ACTION.test(token.name ?? ''))
      [token.name, token.words] = ['Action', token.words.replace(/^[^:：]*[:：][*_]*\s*/, '')];
    if (item[3]) token.task = /[xX☑☒✓✔]/.test(item[3]) ? 'done' : 'open';
    return token;
  }
  return textToken(token, startsBlock, isBlank(below) || ITEM.test(below));
}

/** Returns true if a `# …` line has code below it. It is then a comment in a pasted script, and not a heading. */
function isComment(all: string[], at: number): boolean {
  let next = at + 1;
  while (next < at + 10 && all[next]?.startsWith('# ')) next++;
  return LOOKS_LIKE_CODE.test(all[next]?.slice(0, HEAD) ?? '');
}

function textToken(token: Part, startsBlock: boolean, endsBlock: boolean): Part | undefined {
  const { words } = token;
  const [number, rest] = splitNumber(words);
  const field = matchField(words);
  const isBold = words.length < HEAD && BOLD_LINE.test(words);
  const leadsIn = words.length < 200 && /[:：][*_]{0,2}$/.test(words);
  const isBare = words.length <= 60 && !/[.,;!?。`)>]$|^[>!<[|]/.test(words.replace(/\([^()]*\)$/, ''));
  if (number && (startsBlock || /^[*_#[\p{L}]/u.test(words))) {
    [token.kind, token.number, token.words] = ['signpost', number, rest];
  } else if (field && !isBold) {
    [token.kind, token.name, token.words] = ['field', field[1], words.slice(field[0].length)];
  } else if (isBold) token.kind = leadsIn || isPartName(words) ? 'label' : 'bold';
  else if (/^(?:\P{L}{1,4} )?\*\*[^*]/u.test(words.slice(0, 10))) token.kind = 'lead';
  else if (leadsIn && (startsBlock || words.length < 60)) token.kind = 'label';
  else if (isBare && ((startsBlock && endsBlock) || (/^\p{Lu}/u.test(words) && isPartName(words))))
    token.kind = 'label';
  else return undefined;
  return token;
}

function numbered(heading: Part): Part {
  [heading.number, heading.words] = splitNumber(heading.words);
  return heading;
}

/** Splits a leading number from a text. The number may follow an emoji or a tag, or be inside emphasis. */
export function splitNumber(text: string, patterns: RegExp[] = NUMBER): [string | undefined, string] {
  if (!/[\d、①-⑳]/.test(text.slice(0, 40))) return [undefined, text];
  const [, before = '', emphasis = ''] =
    /^((?:\p{Extended_Pictographic}\ufe0f? ?|\[\p{L}{3,12}\] |\[P\d\] )?)(\*\*|__)?/u.exec(text) ?? [];
  const after = text.slice(before.length + emphasis.length);
  const closing = emphasis ? after.slice(0, 30).indexOf(emphasis) : -1;
  for (const pattern of patterns) {
    // This handles "**Finding 3:** Title", where only the number is emphasised.
    const alone = closing > 0 ? `${after.slice(0, closing).replace(/(?<=\d)$/, ':')} ` : '';
    if (alone && pattern.exec(alone)?.[0] === alone) {
      return [alone.trim(), before + after.slice(closing + 2).replace(/^\s*[:–—-]?\s*/, '')];
    }
    const number = pattern.exec(after.slice(0, HEAD))?.[0];
    if (number) return [number.trim(), before + emphasis + after.slice(number.length)];
  }
  return [undefined, text];
}

function matchField(words: string): RegExpExecArray | null {
  return /[:：]/.test(words.slice(0, 40)) ? FIELD.exec(words.slice(0, HEAD)) : null;
}

export function splitCells(row: string): string[] {
  return row
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) =>
      cell
        .trim()
        .replaceAll('\\|', '|')
        .replace(/<br ?\/?>/gi, '\n'),
    );
}
