import { zipSync } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import { tooManyFindings } from '../contracts/limits.ts';
import { emptySource } from './decode.ts';
import { HiddenParts } from './hidden.ts';
import { type Contents, nameOf, type ReadFinding, type ReadOptions, type Source } from './reading.ts';
import { Records } from './records.ts';
import { findHeader, HEADER_ROWS, noHeader } from './table.ts';
import { unpackOfficeFile } from './unpacking.ts';
import { blankHiddenCells } from './xlsx-hidden.ts';
import type { Layout } from './xlsx-layout.ts';
import { prepareSheets, type SheetFacts } from './xlsx-sheets.ts';
import { readTable, readVisibleTable, type SheetRow } from './xlsx-table.ts';

/** Spreadsheets store a time of day or a duration as a date shortly after this day. */
const DAY_ZERO = Date.UTC(1899, 11, 30);
const LONGEST_DURATION_MS = 365 * 24 * 3600_000;

export async function read(source: Source, options: ReadOptions): Promise<Contents> {
  const parts = unpackOfficeFile(source, /\.(?:xml|rels)$/);
  const facts = prepareSheets(source, parts, options.includeHidden);
  const workbook = await readWorkbook(Buffer.from(zipSync(parts, { level: 0 }).buffer));
  const hidden = new HiddenParts();
  // `data` is missing for a sheet that holds only a chart.
  const sheets = workbook.flatMap(({ sheet, data = [] }, at) => {
    const { hidden: isHidden, cut, layout } = facts[at] as SheetFacts;
    if (isHidden && !options.includeHidden) hidden.add('sheet');
    const prefix = workbook.length > 1 ? `${sheet}, ` : '';
    const shown = options.includeHidden ? data : blankHiddenCells(data, layout, hidden);
    const rows = listRows(shown, layout, prefix);
    const allRows = shown === data ? undefined : listRows(data, layout, prefix);
    const header = findHeader(rows.slice(0, HEADER_ROWS), options);
    return rows.length > 0 ? { sheet, isHidden, cut, rows, allRows, header } : [];
  });
  if (!sheets[0]) {
    hidden.refuseIfAny(source);
    throw emptySource(source);
  }
  if (!sheets.some(({ header }) => header)) {
    const error = noHeader(source, sheets[0].rows.slice(0, HEADER_ROWS), options);
    if (hidden.total > 0) error.message += ` ${hidden.describe()}`;
    throw error;
  }

  const records = new Records(source);
  const ofHiddenSheets = new Set<ReadFinding>();
  for (const { sheet, isHidden, cut, rows, allRows, header } of sheets) {
    if (header && cut) throw tooManyFindings(nameOf(source));
    if (header) {
      const findings = allRows
        ? readVisibleTable(rows, header, records, { allRows, source, options })
        : readTable(rows, header, records);
      if (isHidden) for (const finding of findings) ofHiddenSheets.add(finding);
    } else {
      const text = rows.map(({ cells }) => cells.filter(Boolean).join(', ')).join('\n');
      records.leave(`${cut ? 'the start of ' : ''}sheet ${sheet}`, text);
      records.note(`Left out: the sheet "${sheet}" has no title column.`);
    }
  }
  // A later step removes any ID that two findings share. A hidden sheet should not cost a visible finding its ID, so
  // the hidden finding's ID is removed first.
  const visibleIds = new Set(
    records.findings.flatMap((finding) => (ofHiddenSheets.has(finding) ? [] : finding.id)),
  );
  for (const finding of ofHiddenSheets) if (visibleIds.has(finding.id)) delete finding.id;
  if (records.findings.length === 0 && !options.mayBeEmpty) hidden.refuseIfAny(source);
  return hidden.addNote(records.finish(options));
}

/** Returns the rows that are not empty. */
function listRows(data: unknown[][], { merges, hiddenRows }: Layout, prefix: string): SheetRow[] {
  const merged: number[][] = [];
  for (const { left: column, top: first, bottom: last } of merges) {
    if (!formatCell(data[first]?.[column])) continue;
    for (let at = first + 1; at <= last && at < data.length; at++)
      merged[at] = [...(merged[at] ?? []), column];
  }
  return data.flatMap((cells, at) =>
    cells.some((cell) => cell !== null)
      ? {
          place: `${prefix}row ${at + 1}`,
          cells: cells.map(formatCell),
          merged: merged[at],
          isHidden: hiddenRows.has(at),
        }
      : [],
  );
}

function formatCell(cell: unknown): string {
  // Numbers are rounded to 15 digits, as a spreadsheet shows them, which hides floating-point errors.
  if (typeof cell === 'number' && !Number.isInteger(cell)) return String(Number(cell.toPrecision(15)));
  if (!(cell instanceof Date)) return String(cell ?? '').trim();
  const time = Math.round(cell.getTime() / 1000) * 1000;
  const text = new Date(time).toISOString();
  if (time < DAY_ZERO || time - DAY_ZERO > LONGEST_DURATION_MS)
    return text.replace(/T00:00:00.000Z|\.000Z/, '');
  return `${Math.floor((time - DAY_ZERO) / 3600_000)}${text.slice(13, 19)}`;
}
