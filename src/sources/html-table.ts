import { matchFields } from './fields.ts';
import { type MergedRow, unmerged } from './merged-cells.ts';
import { isPartName } from './prose/words.ts';

export interface Cell {
  markdown: string;
  columns: number;
  rows: number;
}

/**
 * Returns true if this many more characters may be copied from merged cells. A merged cell's text is copied into every
 * row that the cell spans. So without a limit, a few bytes of HTML could make a huge table.
 */
type MayRepeat = (characters: number) => boolean;

const SPANNED_COLUMNS = 50;
const FORM_ROWS = 30;

/**
 * Converts a table. A row with one cell is only layout, or a divider between rows, so its content is kept as ordinary
 * Markdown.
 */
export function tableToMarkdown(table: Cell[][], mayRepeat: MayRepeat): string {
  const grid = buildGrid(table, mayRepeat);
  const form = convertForm(grid);
  if (form) return form;

  const blocks: (string | MergedRow[])[] = [];
  for (const row of grid) {
    const last = blocks.at(-1);
    if (row.cells.length < 2) blocks.push(row.cells[0] ?? '');
    else if (Array.isArray(last)) last.push(row);
    else blocks.push([row]);
  }
  let header: MergedRow | undefined;
  const texts = blocks.map((block) => {
    if (typeof block === 'string') return block;
    const [first = { cells: [] }] = block;
    // The rows below a divider reuse the header from above the divider, unless they have a header of their own.
    const goesOn = header?.cells.length === first.cells.length && countFieldNames(first) < 2;
    if (header && goesOn && mayRepeat(formatRow(header).length)) block.unshift(header);
    else header = findTitleColumn(first) >= 0 ? first : undefined;
    const [names = '', ...rows] = unmerged(block, findTitleColumn(block[0] ?? first)).map(formatRow);
    return [names, `|${' --- |'.repeat(first.cells.length)}`, ...rows].join('\n');
  });
  return texts.join('\n\n');
}

function buildGrid(table: Cell[][], mayRepeat: MayRepeat): MergedRow[] {
  /** For each column, the first row that is not covered by a merged cell from above. */
  const covered: number[] = [];
  return table.map((row, y) => {
    const merged = covered.flatMap((end, x) => (end > y ? x : []));
    if (row.length < 2 && merged.length === 0) return { cells: row.map(({ markdown }) => markdown) };
    const cells: string[] = [];
    for (const { markdown, columns, rows } of row) {
      while (merged.includes(cells.length)) cells.push('');
      const x = cells.push(markdown.trim()) - 1;
      while (cells.length < Math.min(x + columns, SPANNED_COLUMNS)) cells.push('');
      const below = Math.min(rows, table.length - y) - 1;
      if (below > 0 && mayRepeat(below * (markdown.length + 3 * cells.length)))
        for (let at = x; at < Math.min(cells.length, SPANNED_COLUMNS); at++) covered[at] = y + rows;
    }
    while (cells.length <= (merged.at(-1) ?? -1)) cells.push('');
    return { cells, merged };
  });
}

/**
 * Converts a two-column table with field names on the left into the fields of one finding, with its title first.
 * Returns undefined for any other table.
 */
function convertForm(grid: MergedRow[]): string | undefined {
  const pairs = grid.filter(({ cells }) => cells.length > 1);
  if (pairs.length > FORM_ROWS || pairs.some(({ cells }) => cells.length > 2)) return undefined;
  const names = pairs.map(({ cells: [name = ''] }) => name.replace(/[*:]/g, '').trim());
  const fields = matchFields(names);
  const known = names.filter((name, at) => fields[at] || isPartName(name)).length;
  if (known < 2 || known * 2 <= names.length) return undefined;

  const title = pairs[fields.indexOf('title')];
  if (title && countFieldNames(title) > 1) return undefined;
  const lines = grid.map((row) => {
    const [name, value = ''] = [names[pairs.indexOf(row)], row.cells.at(-1)];
    return name ? `**${name}:**${value.includes('\n') ? '\n\n' : ' '}${value}` : value;
  });
  if (title) lines.unshift(...lines.splice(grid.indexOf(title), 1));
  return lines.join('\n\n');
}

function findTitleColumn({ cells }: MergedRow): number {
  return matchFields(cells, { lenient: true }).indexOf('title');
}

function countFieldNames({ cells }: MergedRow): number {
  return matchFields(cells).filter(Boolean).length;
}

function formatRow({ cells }: MergedRow): string {
  return `|${cells.map((cell) => ` ${cell.replaceAll('|', '\\|').replace(/\n+/g, '<br>')} |`).join('')}`;
}
