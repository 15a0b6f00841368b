import { CsvError, type Options, parse } from 'csv-parse/sync';
import { decode, emptySource, withoutFence } from './decode.ts';
import type { Contents, ReadOptions, Source } from './reading.ts';
import { Records } from './records.ts';
import { findHeader, HEADER_ROWS, noHeader, type Row, readRows } from './table.ts';

const SEPARATORS = [',', ';', '\t', '|'];
/** A separator that text never contains, so that each line is read as one cell. */
const NO_SEPARATOR = '\0';
const BATCH = 500;
const NEWLINE = 10;

export function read(source: Source, options: ReadOptions): Contents {
  const bytes = Buffer.from(withoutFence(decode(source, options)).replace(/^sep=.\n/i, '\n'));
  const trials = SEPARATORS.map((separator) => {
    const rows: Row[] = [];
    for (const row of parseRows(bytes.subarray(0, 256 * 1024), separator))
      if (rows.push(row) === HEADER_ROWS) break;
    const header = findHeader(rows, options);
    const width = Math.max(0, ...(header ? [header.row] : rows).map(({ cells }) => cells.length));
    return { separator, rows, header, width, known: header?.fields.filter(Boolean).length ?? 0 };
  });
  const { separator, rows, header, width } = trials.reduce((best, trial) =>
    (trial.known - best.known || trial.width - best.width) > 0 ? trial : best,
  );
  if (rows.length === 0) throw emptySource(source);
  if (!header) throw noHeader(source, rows, options);

  const records = new Records(source);
  const last = readRows(parseRows(bytes, width > 1 ? separator : NO_SEPARATOR), header, records);
  const isShort = last && last.cells.length < header.row.cells.length;
  const ending = bytes.at(-1) === NEWLINE ? 'after a line' : isShort ? 'within a row' : 'within a line';
  return { ...records.finish(options), ending };
}

/** Yields the rows that are not empty. A stray quote makes only its own row unreadable. */
function* parseRows(bytes: Buffer, delimiter: string): Generator<Row> {
  const settings: Options = { delimiter, record_delimiter: '\n', relax_column_count: true, trim: true };
  let offset = 0;
  let count = 0;
  const take = (input: Buffer, more: Options, rows: Row[]): string | undefined => {
    const start = offset;
    const on_record = (cells: string[], info: { bytes: number }): null => {
      offset = start + info.bytes;
      count++;
      if (cells.some((cell) => cell.trim()))
        rows.push({ place: `row ${count}`, cells: cells.map((cell) => cell.trim()) });
      return null;
    };
    try {
      parse(input, { ...settings, ...more, on_record });
      if (offset === start) offset += input.length;
      return undefined;
    } catch (error) {
      if (error instanceof CsvError) return error.code;
      throw error;
    }
  };

  while (offset < bytes.length) {
    const rows: Row[] = [];
    const fault = take(bytes.subarray(offset), { to: BATCH }, rows);
    if (fault) {
      const line = bytes.subarray(offset, bytes.indexOf('\n', offset) + 1 || bytes.length);
      // A quote in the middle of a cell, as in `27" screen`, is read as an ordinary character.
      if (
        take(
          fault === 'INVALID_OPENING_QUOTE' ? bytes.subarray(offset) : line,
          { to: 1, relax_quotes: true },
          rows,
        )
      ) {
        offset += line.length;
        rows.push({
          place: `row ${++count}`,
          cells: [line.toString().trim()],
          fault: 'has a quote that is not closed at the end of its cell',
        });
      }
    }
    yield* rows;
  }
}
