import { OncelyError } from '../../contracts/errors.ts';
import { LIMITS } from '../../contracts/limits.ts';
import { indentOf, isBlank, isRule, type Lines } from './lines.ts';
import { isSteps, type Role, roleOf } from './vocabulary.ts';

/** A line that shows structure. */
export interface Mark {
  /**
   * - `signpost`: numbered, but neither a heading nor a list item, as "Finding 3: …" or "**3. …**";
   * - `bold`: a line that is all bold;
   * - `label`: a name alone on its line, as "Steps:";
   * - `field`: a name and its value, as "Severity: high".
   */
  kind: 'heading' | 'signpost' | 'bold' | 'label' | 'field' | 'item' | 'rule' | 'table';
  line: number;
  /** The line after it, and after its underline or its rows. */
  next: number;
  /** Its text without marker and number. For a field, the value. */
  words: string;
  /** A heading's level, or the indentation of anything else. */
  level: number;
  /** Its number as written, such as `3.`, `Finding 3:` or `SEC-03:`. */
  number?: string;
  /** The name of a field, also of one that an item begins with. */
  name?: string;
  role?: Role;
  task?: 'open' | 'done';
}

/** Structure shows at the start of a line, and no pattern should run along megabytes. */
const HEAD = 500;
const MAX_MARKS = 25 * LIMITS.findings;
const KEYWORD =
  'finding|issue|bug|problem|defect|item|task|vulnerability|observation|befund|fehler|problème|problema|hallazgo|проблема|问题|問題';
const NUMBER = [
  /^(?:#?\d{1,5}(?:\.\d{1,3})*(?:[.):]| [-–—])\s+|\d{1,5}[、．）]\s*|[([]\d{1,5}[)\]]\s+|#\d{1,5}\s+|\d{1,2}(?:\.\d{1,2})+\s+(?=\p{Lu})|\d\ufe0f?\u20e3\s*|[一二三四五六七八九十]{1,3}、)/u,
  new RegExp(
    `^(?:${KEYWORD})\\s*(?:#|no\\.? ?)?[A-Z]{0,4}-?\\d{1,5}(?:\\s*[.:：)–—]\\s*|\\s+-\\s+|\\s+(?=[[(])|$)`,
    'iu',
  ),
  /^(?!P\d|S3|EC2|V\d|CWE|CVE|UTF|SHA|MD5|ISO|RFC|TLS|HTTP|ES\d|IE\d)(?:\[[A-Z]{1,5}-?\d{1,3}\]:?|[A-Z]{1,5}-?\d{1,3}(?:[.:)]| [-–—]))\s+/,
];
const ITEM =
  /^\s*(?:([-*+–·]\s+|[•◦▪‣●○・]\s*)|(\d{1,5}[.)]\s+|\(\d{1,5}\)\s+|\d{1,5}[、．）]\s*)|(?=\[[ xX]\] |[☐☑☒]))(?:(\[[ xX]\]\s|[☐☑☒])\s*)?(?=\S)/;
const FIELD = /^[*_]{0,2}([\p{L}][\p{L} /-]{0,30}?)[*_]{0,2} ?(?::[*_]{0,2}\s+|：[*_]{0,2}\s*)(?=\S)/u;
const TABLE_RULE = /^[ |:]*-[ |:-]*$/;

export function marksOf(lines: Lines, from: number): Mark[] {
  const marks: Mark[] = [];
  for (let at = from; at < lines.all.length; at++) {
    if (lines.literal[at] || isBlank(lines.all[at])) continue;
    const mark = markAt(lines, at, marks.at(-1));
    if (!mark) continue;
    if (marks.push(mark) > MAX_MARKS) {
      throw new OncelyError(
        'too_large',
        `The source has over ${MAX_MARKS.toLocaleString('en')} headings, items and fields, more than ${LIMITS.findings.toLocaleString('en')} findings need. File it in parts.`,
      );
    }
    at = mark.next - 1;
  }
  return marks;
}

function markAt({ all }: Lines, line: number, previous: Mark | undefined): Mark | undefined {
  const whole = all[line] ?? '';
  if (isRunningText(whole, all[line - 1], all[line + 1])) return undefined;
  const head = whole.slice(0, HEAD);
  const below = all[line + 1]?.slice(0, HEAD) ?? '';
  const base = { line, next: line + 1, level: indentOf(head), words: whole.trim() };
  if (isRule(head)) return Object.assign(base, { kind: 'rule' as const });

  const hashes = /^ {0,3}(#{1,6})\s+(?=\S)|^(#{2,6})(?=\p{L})/u.exec(head);
  if (hashes) {
    const words = whole.slice(hashes[0].length).trim();
    return named(
      Object.assign(base, {
        kind: 'heading' as const,
        level: (hashes[1] ?? hashes[2] ?? '').length,
        words: whole.length > HEAD ? words : words.replace(/ #+$/, ''),
      }),
    );
  }
  if (head.includes('|') && below.includes('|') && TABLE_RULE.test(below)) {
    let next = line + 2;
    while (all[next]?.includes('|')) next++;
    return Object.assign(base, { kind: 'table' as const, next });
  }

  const item = ITEM.exec(head);
  const startsBlock = isBlank(all[line - 1]) || (previous?.next === line && previous.kind === 'rule');
  // Three dashes under a sentence or an item separate findings more often than they underline a heading.
  const underlined =
    /^(?:={3,}|-{4,})\s*$/.test(below) || (/^---\s*$/.test(below) && !item && !FIELD.test(head));
  if (underlined && startsBlock && !item?.[1] && whole.length < 200 && !/[.。\]]$/.test(base.words)) {
    return named(
      Object.assign(base, { kind: 'heading' as const, level: below.startsWith('=') ? 1 : 2, next: line + 2 }),
    );
  }
  if (item) {
    const words = whole.slice(item[0].length).trimEnd();
    const name = fieldIn(words)?.[1];
    const task: Mark['task'] = item[3] === undefined ? undefined : /[xX☑☒]/.test(item[3]) ? 'done' : 'open';
    return Object.assign(base, {
      kind: 'item' as const,
      words,
      number: item[2]?.trim(),
      task,
      name,
      role: name ? roleOf(name) : undefined,
    });
  }
  return base.level < 4 ? lineMark(base, startsBlock) : undefined;
}

function lineMark(base: Omit<Mark, 'kind'>, startsBlock: boolean): Mark | undefined {
  const { words } = base;
  const [number, rest] = splitNumber(words);
  if (number && (/^[*_#[]/.test(words) || /^\p{L}/u.test(number)))
    return Object.assign(base, { kind: 'signpost' as const, number, words: rest });

  const field = fieldIn(words);
  const isBold = words.length < HEAD && /^(?:\P{L}{1,4} )?(\*\*|__)(?:(?!\1).)+\1:?$/u.test(words);
  if (field?.[1] && !isBold) {
    return Object.assign(base, {
      kind: 'field' as const,
      name: field[1],
      role: roleOf(field[1]),
      words: words.slice(field[0].length),
    });
  }
  if (words.length > 200 && !isBold) return undefined;
  const leadsIn = /[:：][*_]{0,2}$/.test(words);
  if (
    !isBold &&
    !leadsIn &&
    (words.length > 40 || /[.,;。]$/.test(words) || (!startsBlock && /^\p{Ll}/u.test(words)))
  )
    return undefined;
  const role =
    roleOf(words) ?? (leadsIn && /\b(?:steps|reproduc\w+|tried|when|if)\b/i.test(words) ? 'part' : undefined);
  // A bare line of a few words that ends in "steps" or "summary" is as often a title.
  if (role && (isBold || leadsIn || isSteps(words) || words.split(' ').length <= 4))
    return Object.assign(base, { kind: 'label' as const, role });
  if (leadsIn) return Object.assign(base, { kind: 'label' as const });
  return isBold ? Object.assign(base, { kind: 'bold' as const }) : undefined;
}

function named(mark: Mark): Mark {
  const [number, words] = splitNumber(mark.words);
  return Object.assign(mark, {
    number,
    words,
    role: number && /\p{L}/u.test(number) ? undefined : roleOf(words),
  });
}

/** Takes the number off, also from behind an emoji or a tag, or from inside emphasis. */
function splitNumber(text: string): [string | undefined, string] {
  if (!/[\d、]/.test(text.slice(0, 40))) return [undefined, text];
  const [, before = '', emphasis = ''] =
    /^((?:\p{Extended_Pictographic}\ufe0f? ?|\[\p{L}{3,12}\] |\[P\d\] )?)(\*\*|__)?/u.exec(text) ?? [];
  const after = text.slice(before.length + emphasis.length);
  const closing = emphasis ? after.slice(0, 30).indexOf(emphasis) : -1;
  for (const pattern of NUMBER) {
    // As in "**Finding 3:** Title", where the emphasis covers the number alone.
    const alone = closing > 0 ? `${after.slice(0, closing).replace(/(?<=\d)$/, ':')} ` : '';
    if (alone && pattern.exec(alone)?.[0] === alone) {
      return [alone.trim(), before + after.slice(closing + 2).replace(/^\s*[:–—-]?\s*/, '')];
    }
    const number = pattern.exec(after.slice(0, HEAD))?.[0];
    if (number) return [number.trim(), before + emphasis + after.slice(number.length)];
  }
  return [undefined, text];
}

/** Most lines of a large source are the middle of a paragraph, and one cheap test passes them over. */
function isRunningText(line: string, above: string | undefined, below = ''): boolean {
  return (
    (line.length > 70 ? /^[A-Za-z]/ : /^[a-z]/).test(line) &&
    !/[:：|]/.test(line) &&
    !/^\S+ #?\d|^\w+-?\d/.test(line.slice(0, 30)) &&
    !isBlank(above) &&
    !/^[=-]/.test(below)
  );
}

function fieldIn(words: string): RegExpExecArray | null {
  return /[:：]/.test(words.slice(0, 40)) ? FIELD.exec(words.slice(0, HEAD)) : null;
}
