/**
 * Prepares a workbook's sheets for the library that parses xlsx. This file reads details that the library does not
 * report, such as hidden rows. It also removes content that would overload the parser.
 */
import { OncelyError } from '../contracts/errors.ts';
import { LIMITS } from '../contracts/limits.ts';
import { listElements, walkXmlInSteps } from './office-xml.ts';
import { nameOf, type Source } from './reading.ts';
import { HEADER_ROWS } from './table.ts';
import { findBlankStyles, type Layout, parseColumn, parseLayout } from './xlsx-layout.ts';

export interface SheetFacts {
  hidden: boolean;
  /** True if the sheet has too many rows. The parser then gets only the first rows, where a header may be. */
  cut: boolean;
  layout: Layout;
}

/** The maximum number of rows that a sheet may have. It allows for the largest number of findings, and as many unreadable rows. */
const MOST_ROWS = 2 * LIMITS.findings + HEADER_ROWS;
/**
 * The maximum number of cells that a workbook may span. The parser allocates memory for every cell up to the last row and column,
 * even for empty cells.
 */
const MOST_SLOTS = 30_000_000;

/**
 * Returns the facts of each sheet, in order. It also replaces each sheet in `parts` with the XML that the parser should
 * get.
 */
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
    const xml = hidden && !includeHidden ? '<worksheet><sheetData/></worksheet>' : textOf(path);
    const { kept, cut, lastRow, lastColumn } = scanSheet(xml);
    slots += lastRow * lastColumn;
    if (slots > MOST_SLOTS) {
      throw new OncelyError(
        'too_large',
        `${nameOf(source)} has cells as far out as column ${formatColumn(lastColumn)} and row ${lastRow}, in the sheet "${attribute('name')}". Delete the stray ones, or file it in parts.`,
      );
    }
    if (parts[path]) parts[path] = Buffer.from(kept);
    return { hidden, cut, layout: parseLayout(kept, blankStyles) };
  });
}

interface Scan {
  /** The XML to give to the parser, in which every cell has an address. */
  kept: string;
  cut: boolean;
  lastRow: number;
  lastColumn: number;
}

/** Finds how far a sheet's values reach. It also adds the cell addresses that some programs leave out, since the parser needs them. */
function scanSheet(xml: string): Scan {
  const extent = { lastRow: 0, lastColumn: 0 };
  let [row, column, cellRow, filledRows, copiedTo] = [0, 0, 0, 0, 0];
  let [addressed, isInValue, isFilled, lastValue] = ['', false, false, extent];
  let firstRows: Scan | undefined;
  const steps = walkXmlInSteps(xml, {
    open(name, attribute, start) {
      isInValue = name === 'v' || name === 't';
      if (isInValue) lastValue = { lastRow: cellRow, lastColumn: column };
      if (name !== 'row' && name !== 'c') return;
      const given = attribute('r');
      if (name === 'row') [row, column, isFilled] = [Number(given) || row + 1, 0, false];
      else column = given ? parseColumn(given.replace(/\d+/, '')) : column + 1;
      cellRow = Number(given?.replace(/\D+/, '')) || row;
      if (given) return;
      const afterName = start + xml.slice(start, start + 100).search(/[\s/>]/);
      addressed += `${xml.slice(copiedTo, afterName)} r="${formatColumn(column)}${row}"`;
      copiedTo = afterName;
    },
    text() {
      isFilled ||= isInValue;
    },
    close(end, name) {
      isInValue = false;
      if (name !== 'row' || !isFilled) return;
      extent.lastRow = lastValue.lastRow;
      extent.lastColumn = Math.max(extent.lastColumn, lastValue.lastColumn);
      if (++filledRows !== HEADER_ROWS) return;
      const prefix = xml.slice(xml.lastIndexOf('</', end - 1), xml.lastIndexOf('row', end - 1));
      const kept = `${addressed}${xml.slice(copiedTo, end)}${prefix}sheetData>${prefix}worksheet>`;
      firstRows = { ...extent, kept, cut: true };
    },
  });
  for (const _ of steps) if (firstRows && filledRows > MOST_ROWS) return firstRows;
  return { ...extent, kept: addressed + xml.slice(copiedTo), cut: false };
}

function formatColumn(column: number): string {
  return column > 0
    ? formatColumn(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26))
    : '';
}
