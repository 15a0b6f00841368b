/** What the parser does not tell of a workbook's sheets, and what it must be spared. */
import { OncelyError } from '../contracts/errors.ts';
import { LIMITS } from '../contracts/limits.ts';
import { listElements } from './office-xml.ts';
import { nameOf, type Source } from './reading.ts';
import { HEADER_ROWS } from './table.ts';
import { findBlankStyles, type Layout, parseColumn, parseLayout } from './xlsx-layout.ts';

export interface SheetFacts {
  hidden: boolean;
  /** It has more rows than a run can take, and the parser gets only those where a header may be. */
  cut: boolean;
  layout: Layout;
}

/** The most findings, and as many rows that cannot be read. */
const MOST_ROWS = 2 * LIMITS.findings + HEADER_ROWS;
/** The parser makes a slot for each cell up to the last row and the last column, filled or not. */
const MOST_SLOTS = 30_000_000;

/** The facts of each sheet, in the workbook's order. It replaces the sheets in `parts` with what is to be parsed. */
export function prepareSheets(
  source: Source,
  parts: Record<string, Uint8Array>,
  includeHidden = false,
): SheetFacts[] {
  const textOf = (path: string): string => new TextDecoder().decode(parts[path]);
  const targets = new Map(
    listElements(textOf('xl/_rels/workbook.xml.rels'), 'Relationship').map((link) => [
      link('Id'),
      link('Target'),
    ]),
  );
  const blankStyles = findBlankStyles(textOf('xl/styles.xml'));
  let slots = 0;
  return listElements(textOf('xl/workbook.xml'), 'sheet').map((attribute) => {
    const target = targets.get(attribute('id')) ?? '';
    const path = target.startsWith('/') ? target.slice(1) : `xl/${target}`;
    const hidden = /hidden/i.test(attribute('state') ?? '');
    const xml =
      hidden && !includeHidden ? '<worksheet><sheetData/></worksheet>' : withAddresses(textOf(path));
    const { kept, lastRow, lastColumn } = extentOf(xml);
    slots += lastRow * parseColumn(lastColumn);
    if (slots > MOST_SLOTS) {
      throw new OncelyError(
        'too_large',
        `${nameOf(source)} has cells as far out as column ${lastColumn} and row ${lastRow}, in the sheet "${attribute('name')}". Delete the stray ones, or file it in parts.`,
      );
    }
    if (parts[path]) parts[path] = Buffer.from(kept);
    return { hidden, cut: kept !== xml, layout: parseLayout(kept, blankStyles) };
  });
}

function extentOf(xml: string): { kept: string; lastRow: number; lastColumn: string } {
  const extent = { kept: xml, lastRow: 0, lastColumn: '' };
  let [from, rows] = [0, 0];
  let start = extent;
  for (const { 1: prefix = '', index } of xml.matchAll(/<\/(\w+:)?row>/g)) {
    const row = xml.slice(from, index);
    from = index;
    const value = Math.max(row.lastIndexOf(`</${prefix}v>`), row.lastIndexOf(`</${prefix}is>`));
    if (value < 0 || !/<(?:\w+:)?[vt](?: [^<>]*)?>[^<]/.test(row)) continue;
    const [, column = '', number] = /^ r=.([A-Z]+)(\d+)/.exec(row.slice(row.lastIndexOf(' r=', value))) ?? [];
    if (parseColumn(column) > parseColumn(extent.lastColumn)) extent.lastColumn = column;
    extent.lastRow = Number(number ?? extent.lastRow);
    if (++rows === HEADER_ROWS) {
      const kept = `${xml.slice(0, index)}</${prefix}row></${prefix}sheetData></${prefix}worksheet>`;
      start = { ...extent, kept };
    }
    if (rows > MOST_ROWS) return start;
  }
  return extent;
}

/** A cell's address is optional, and some programs leave it out. The parser needs it. */
function withAddresses(xml: string): string {
  if (!/<(?:\w+:)?c(?=[\s/>])(?![^<>]*\sr=)/.test(xml)) return xml;
  let [row, column] = [0, 0];
  return xml.replace(/(<(?:\w+:)?(row|c))(?=[\s/>])([^<>]*)/g, (tag, opening, name, rest) => {
    const given = /\sr=["']([^"']*)/.exec(tag)?.[1];
    if (name === 'row') [row, column] = [Number(given) || row + 1, 0];
    else column = given ? parseColumn(given.replace(/\d+/, '')) : column + 1;
    return given ? tag : `${opening} r="${lettersOf(column)}${row}"${rest}`;
  });
}

function lettersOf(column: number): string {
  return column > 0
    ? lettersOf(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26))
    : '';
}
