import { zipSync } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import { tooManyFindings } from '../contracts/limits.ts';
import { emptySource } from './decode.ts';
import { type MergedRow, unmerged } from './merged-cells.ts';
import { type Contents, nameOf, type ReadOptions, type Source } from './reading.ts';
import { Records } from './records.ts';
import { HEADER_ROWS, headerIn, noHeader, type Row, readRows } from './table.ts';
import { unpackOfficeFile } from './unpacking.ts';
import { prepareSheets, type SheetFacts } from './xlsx-sheets.ts';

/** A time of day or a duration is a date just after the day that spreadsheets count from. */
const DAY_ZERO = Date.UTC(1899, 11, 30);
const LONGEST_DURATION_MS = 365 * 24 * 3600_000;

export async function read(source: Source, options: ReadOptions): Promise<Contents> {
  const parts = unpackOfficeFile(source, /\.(?:xml|rels)$/);
  const facts = prepareSheets(source, parts);
  const workbook = await readWorkbook(Buffer.from(zipSync(parts, { level: 0 }).buffer));
  const records = new Records(source);
  // A chart on a sheet of its own has no data.
  const sheets = workbook.flatMap(({ sheet, data = [] }, at) => {
    const { hidden, cut, merges = [] } = facts[at] ?? {};
    if (hidden) records.note(`Left out: the sheet "${sheet}" is hidden.`);
    const rows = rowsOf(data, merges, workbook.length > 1 ? `${sheet}, ` : '');
    return rows.length > 0 ? { sheet, cut, rows, header: headerIn(rows.slice(0, HEADER_ROWS), options) } : [];
  });
  if (!sheets[0]) throw emptySource(source);
  if (!sheets.some(({ header }) => header))
    throw noHeader(source, sheets[0].rows.slice(0, HEADER_ROWS), options);

  for (const { sheet, cut, rows, header } of sheets) {
    if (header && cut) throw tooManyFindings(nameOf(source));
    if (header) {
      const below = rows.splice(rows.indexOf(header.row));
      readRows([...rows, ...unmerged(below, header.fields.indexOf('title'))], header, records);
    } else {
      const text = rows.map(({ cells }) => cells.filter(Boolean).join(', ')).join('\n');
      records.leave(`${cut ? 'the start of ' : ''}sheet ${sheet}`, text);
      records.note(`Left out: the sheet "${sheet}" has no title column.`);
    }
  }
  return records.finish(options);
}

/** The rows that are not empty. */
function rowsOf(data: unknown[][], merges: SheetFacts['merges'], prefix: string): (Row & MergedRow)[] {
  const merged: number[][] = [];
  for (const { column, first, last } of merges) {
    if (!textOf(data[first]?.[column])) continue;
    for (let at = first + 1; at <= last && at < data.length; at++)
      merged[at] = [...(merged[at] ?? []), column];
  }
  return data.flatMap((cells, at) =>
    cells.some((cell) => cell !== null)
      ? { place: `${prefix}row ${at + 1}`, cells: cells.map(textOf), merged: merged[at] }
      : [],
  );
}

function textOf(cell: unknown): string {
  // A spreadsheet shows 15 digits, which hides what binary fractions leave over.
  if (typeof cell === 'number' && !Number.isInteger(cell)) return String(Number(cell.toPrecision(15)));
  if (!(cell instanceof Date)) return String(cell ?? '').trim();
  const time = Math.round(cell.getTime() / 1000) * 1000;
  const text = new Date(time).toISOString();
  if (time < DAY_ZERO || time - DAY_ZERO > LONGEST_DURATION_MS)
    return text.replace(/T00:00:00.000Z|\.000Z/, '');
  return `${Math.floor((time - DAY_ZERO) / 3600_000)}${text.slice(13, 19)}`;
}
