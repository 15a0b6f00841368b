import { fieldsOf } from '../fields.ts';
import { firstFilled, indentOf, isBlank, type Lines } from './lines.ts';
import type { Mark } from './marks.ts';
import type { Block, Span } from './span.ts';
import { announcesFindings, isStatement, isSteps, plainName, roleOf } from './vocabulary.ts';

/** The items of a list, unless they are the steps, facts or checklist of one report. */
export function splitList(lines: Lines, block: Block, announced: boolean): Span[] {
  const items = topItems(lines, block);
  const title = notesTitle(lines, block);
  const spans = items.filter(
    ({ label }) =>
      label === title ||
      !label?.role ||
      label.role === 'group' ||
      label.role === 'todo' ||
      label.role === 'action',
  );
  const facts = spans.filter(
    ({ mark }) =>
      !mark.task && (mark.role === 'part' || mark.role === 'frame' || roleOf(mark.words) === 'part'),
  );
  const areFacts =
    facts.length * 2 >= spans.length &&
    (facts.length < 2 || new Set(facts.map(({ mark }) => mark.name ?? mark.words)).size > 1);
  if (spans.length === 0 || areFacts) return [];
  if (announced) return spans;

  const inList = new Uint8Array(block.to - block.from);
  for (const { from, to } of items) inList.fill(1, from - block.from, to - block.from);
  const outside = block.marks.filter((mark) => !inList[mark.line - block.from]);
  if (hasParts(outside)) return [];

  for (const mark of outside)
    if (mark.kind !== 'field') inList.fill(1, mark.line - block.from, mark.next - block.from);
  const prose = lines.all.slice(block.from, block.to).filter((line, at) => !inList[at] && !isBlank(line));
  const first = spans[0] as Item;
  const leadIns = lines.all.slice(block.from, first.from).filter((line) => !isBlank(line));
  if (leadIns.some((line) => line.length < 300 && announcesFindings(line))) return spans;
  if (leadIns[0] && isStatement(leadIns[0].slice(0, 300))) return [];
  const size = (texts: string[]): number => texts.reduce((sum, text) => sum + text.length, 0);
  const listed = size(spans.flatMap(({ from, to }) => lines.all.slice(from, to)));
  return listed >= size(prose) || spans.every(({ mark }) => mark.task) ? spans : [];
}

/** "Notes" is an aside in a report, but the title where it opens a text that has no other label. */
function notesTitle(lines: Lines, { marks, from, to, above }: Block): Mark | undefined {
  const [label, other] = marks.filter((mark) => mark.kind === 'label');
  if (!label || other || plainName(label.words) !== 'notes') return undefined;
  const isWhole = above.length === 0 && to === lines.all.length;
  return isWhole && firstFilled(lines, from, to) === label.line ? label : undefined;
}

/** The rows of each table that has a column for the title. */
export function splitTables(lines: Lines, { marks, above }: Block, announced: boolean): Span[] {
  if (!announced && hasParts(marks)) return [];
  return marks.flatMap((mark) => {
    if (mark.kind !== 'table') return [];
    const names = cellsOf(mark.words);
    const fields = fieldsOf(names, { lenient: true });
    const title = names[fields.indexOf('title')];
    const isVague = /name|description|item/i.test(title ?? '') && !announced && !fields.includes('priority');
    return title === undefined || isVague ? [] : rowsOf(lines, mark, above);
  });
}

function rowsOf(lines: Lines, table: Mark, above: string[]): Span[] {
  const rows: Span[] = [];
  for (let from = table.line + 2; from < table.next; from++) {
    if (/[^\s|]/.test(lines.all[from] ?? '')) rows.push({ from, to: from + 1, above, header: table.line });
  }
  return rows;
}

export function cellsOf(row: string): string[] {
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

function hasParts(marks: Mark[]): boolean {
  const parts = marks.filter((mark) => mark.role === 'part' && mark.kind !== 'item');
  return parts.some((mark) => mark.kind === 'label' || isSteps(mark.name ?? ''));
}

interface Item extends Span {
  mark: Mark;
  /** The last label above it. */
  label: Mark | undefined;
}

/** The outermost items, each with all that is nested in it. */
function topItems(lines: Lines, block: Block): Item[] {
  const items: Item[] = [];
  let label: Mark | undefined;
  block.marks.forEach((mark, index) => {
    if (mark.line < (items.at(-1)?.to ?? 0)) return;
    if (mark.kind === 'label' || mark.kind === 'bold' || mark.kind === 'rule') label = mark;
    if (mark.kind !== 'item') return;
    const above = label && label.kind !== 'rule' ? [...block.above, label.words] : block.above;
    items.push({ from: mark.line, to: endOfItem(lines, block, index), mark, label, above });
  });
  return items;
}

/** An item goes on over indented lines, and over unindented ones that follow without a gap. */
export function endOfItem(lines: Lines, { marks, to }: Block, index: number): number {
  const item = marks[index] as Mark;
  let end = item.next;
  let ahead = index + 1;
  for (let at = end; at < to; at++) {
    const line = lines.all[at] ?? '';
    if (isBlank(line)) continue;
    while ((marks[ahead]?.line ?? to) < at) ahead++;
    const mark = marks[ahead]?.line === at ? marks[ahead] : undefined;
    const isNested = indentOf(line) > item.level + (mark?.kind === 'item' ? 1 : 0);
    const runsOn =
      at === end && (!mark || (mark.kind === 'field' && mark.role !== 'action' && !isSteps(mark.name ?? '')));
    const isPicture = /^(?:!\[|\[Image:|<img)/i.test(line);
    const isCode = lines.literal[at] && (!item.task || lines.literal[end - 1]) && !line.startsWith('<!--');
    if (!isNested && !runsOn && !isPicture && !isCode) break;
    end = at + 1;
  }
  return end;
}
