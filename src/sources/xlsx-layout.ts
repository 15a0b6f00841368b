/**
 * Reads a sheet's layout: which cells are merged, and which rows, columns and cells are hidden. All indexes count from
 * 0.
 */
import { isOn, walkXml } from './office-xml.ts';

export interface Range {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

export interface Layout {
  merges: Range[];
  hiddenRows: Set<number>;
  /** Holds 1 for each hidden column. */
  hiddenColumns: Uint8Array;
  /** The cells whose number format shows nothing. */
  blanked: Range[];
}

const MOST_COLUMNS = 16_384;
/** A sheet that does not match this has nothing merged or hidden, and is not parsed. */
const MAY_MATTER = /mergeCell|hidden\s*=\s*["'](?!false|0)|\s(?:ht|width)\s*=\s*["'][\s0.]/;

/**
 * Parses the layout from a sheet's XML. The `hidden` attribute also covers rows that are filtered out or in a
 * collapsed group. The `collapsed` attribute is ignored, because it is set on a visible row.
 */
export function parseLayout(xml: string, blankStyles: Set<number>): Layout {
  const layout: Layout = {
    merges: [],
    hiddenRows: new Set(),
    hiddenColumns: new Uint8Array(MOST_COLUMNS),
    blanked: [],
  };
  if (blankStyles.size === 0 && !MAY_MATTER.test(xml)) return layout;
  let row = 0;
  walkXml(xml, {
    open(name, attribute) {
      const isHidden = (size: string): boolean =>
        isOn(attribute('hidden')) || Number.parseFloat(attribute(size) ?? '') < 0.5;
      if (name === 'row') row = Number(attribute('r')) || row + 1;
      if (name === 'row' && isHidden('ht')) layout.hiddenRows.add(row - 1);
      if (name === 'col' && isHidden('width'))
        layout.hiddenColumns.fill(
          1,
          Number(attribute('min')) - 1,
          Number(attribute('max') ?? attribute('min')),
        );
      if (name === 'mergeCell') layout.merges.push(parseRange(attribute('ref')));
      if (name === 'c' && blankStyles.has(Number(attribute('s'))))
        layout.blanked.push(parseRange(attribute('r')));
    },
  });
  return layout;
}

/** Returns the indexes of the cell styles whose number format is `;;;`, which is how a single cell is hidden. */
export function findBlankStyles(xml: string): Set<number> {
  const formats = new Set<string | undefined>();
  const styles = new Set<number>();
  let style: number | undefined;
  walkXml(xml, {
    open(name, attribute) {
      if (name === 'numFmt' && attribute('formatCode')?.replace(/[" ]/g, '') === ';;;')
        formats.add(attribute('numFmtId'));
      if (name === 'cellXfs') style = -1;
      if (name !== 'xf' || style === undefined) return;
      style++;
      if (formats.has(attribute('numFmtId'))) styles.add(style);
    },
  });
  return styles;
}

/** Parses `B2:C4`, or a single cell. */
function parseRange(address = ''): Range {
  const [, left = '', top, right = left, bottom = top] =
    /^([A-Z]+)(\d+)(?::([A-Z]+)(\d+))?$/.exec(address) ?? [];
  return {
    top: Number(top) - 1,
    left: parseColumn(left) - 1,
    bottom: Number(bottom) - 1,
    right: parseColumn(right) - 1,
  };
}

/** Converts column letters to a number, where A is 1. */
export function parseColumn(letters: string): number {
  return [...letters].reduce((sum, letter) => sum * 26 + Number.parseInt(letter, 36) - 9, 0);
}
