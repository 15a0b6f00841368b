/** What the parser does not tell of a workbook's sheets, and what it must be spared. */
import { OncelyError } from '../contracts/errors.ts';
import { LIMITS } from '../contracts/limits.ts';
import { nameOf, type Source } from './reading.ts';
import { HEADER_ROWS } from './table.ts';

export interface SheetFacts {
  hidden: boolean;
  /** It has more rows than a run can take, and the parser gets only those where a header may be. */
  cut: boolean;
  /** Cells that are merged downwards. All count from 0. */
  merges: { column: number; first: number; last: number }[];
}

/** The most findings, and as many rows that cannot be read. */
const MOST_ROWS = 2 * LIMITS.findings + HEADER_ROWS;
/** The parser makes a slot for each cell up to the last row and the last column, filled or not. */
const MOST_SLOTS = 30_000_000;

/** The facts of each sheet, in the workbook's order. It replaces the sheets in `parts` with what is to be parsed. */
export function prepareSheets(source: Source, parts: Record<string, Uint8Array>): SheetFacts[] {
  const textOf = (path: string): string => new TextDecoder().decode(parts[path]);
  const targets = new Map(
    tagsIn(textOf('xl/_rels/workbook.xml.rels'), 'Relationship').map((tag) => [
      attributeOf(tag, 'Id'),
      attributeOf(tag, 'Target'),
    ]),
  );
  let slots = 0;
  return tagsIn(textOf('xl/workbook.xml'), 'sheet').map((tag) => {
    const target = targets.get(attributeOf(tag, '\\w+:id')) ?? '';
    const path = target.startsWith('/') ? target.slice(1) : `xl/${target}`;
    const hidden = /hidden/i.test(attributeOf(tag, 'state'));
    const xml = hidden ? '<worksheet><sheetData/></worksheet>' : withAddresses(textOf(path));
    const { kept, lastRow, lastColumn } = extentOf(xml);
    slots += lastRow * columnOf(lastColumn);
    if (slots > MOST_SLOTS) {
      throw new OncelyError(
        'too_large',
        `${nameOf(source)} has cells as far out as column ${lastColumn} and row ${lastRow}, in the sheet "${attributeOf(tag, 'name')}". Delete the stray ones, or file it in parts.`,
      );
    }
    if (parts[path]) parts[path] = Buffer.from(kept);
    return { hidden, cut: kept !== xml, merges: kept === xml ? mergesIn(xml) : [] };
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
    if (columnOf(column) > columnOf(extent.lastColumn)) extent.lastColumn = column;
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
    const given = attributeOf(tag, 'r');
    if (name === 'row') [row, column] = [Number(given) || row + 1, 0];
    else column = given ? columnOf(given.replace(/\d+/, '')) : column + 1;
    return given ? tag : `${opening} r="${lettersOf(column)}${row}"${rest}`;
  });
}

function mergesIn(xml: string): SheetFacts['merges'] {
  return tagsIn(xml, 'mergeCell').flatMap((tag) => {
    const [, letters, first, last] = /^([A-Z]+)(\d+):[A-Z]+(\d+)$/.exec(attributeOf(tag, 'ref')) ?? [];
    return letters ? { column: columnOf(letters) - 1, first: Number(first) - 1, last: Number(last) - 1 } : [];
  });
}

function tagsIn(xml: string, name: string): string[] {
  return xml.match(new RegExp(`<(?:\\w+:)?${name}\\s[^<]*`, 'g')) ?? [];
}

function attributeOf(tag: string, name: string): string {
  return new RegExp(`\\s${name}=(["'])(.*?)\\1`).exec(tag)?.[2] ?? '';
}

/** A is 1. */
function columnOf(letters: string): number {
  return [...letters].reduce((sum, letter) => sum * 26 + Number.parseInt(letter, 36) - 9, 0);
}

function lettersOf(column: number): string {
  return column > 0
    ? lettersOf(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26))
    : '';
}
