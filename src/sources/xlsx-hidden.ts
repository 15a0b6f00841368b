/** Removes the cells of a sheet that a person would not see in a spreadsheet program. */
import type { HiddenParts } from './hidden.ts';
import type { Layout, Range } from './xlsx-layout.ts';

/** Returns the cells with null in place of each hidden one, or `data` itself if nothing is hidden. */
export function blankHiddenCells(data: unknown[][], layout: Layout, hidden: HiddenParts): unknown[][] {
  const { hiddenRows, hiddenColumns } = layout;
  const width = data[0]?.length ?? 0;
  const covered = new Set<number>();
  const shownByMerge = new Set<number>();
  // `room` limits how many cells are visited, as a guard against malicious files. Only overlapping merged cells can
  // reach the limit, and no spreadsheet program writes those.
  let room = data.length * width;
  for (const merge of layout.merges) {
    const first = data[merge.top]?.[merge.left];
    // A merged cell shows its first cell's value wherever a part of it is visible.
    if (isPartlyVisible(merge, layout)) shownByMerge.add(merge.top * width + merge.left);
    for (let y = merge.top; y <= merge.bottom && y < data.length && room > 0; y++)
      for (let x = merge.left; x <= merge.right && x < width && room-- > 0; x++)
        if (isFilled(data[y]?.[x]) && data[y]?.[x] !== first) covered.add(y * width + x);
  }
  for (const { top, left } of layout.blanked) if (left < width) covered.add(top * width + left);

  const [rows, columns] = [new Set<number>(), new Set<number>()];
  let cells = 0;
  const shown = [...data];
  data.forEach((row, y) => {
    row.forEach((cell, x) => {
      if (!isFilled(cell)) return;
      const mayHide = !shownByMerge.has(y * width + x);
      if (mayHide && hiddenRows.has(y)) rows.add(y);
      else if (mayHide && hiddenColumns[x]) columns.add(x);
      else if (covered.has(y * width + x)) cells++;
      else return;
      if (shown[y] === row) shown[y] = [...row];
      (shown[y] as unknown[])[x] = null;
    });
  });
  hidden.add('row', rows.size);
  hidden.add('column', columns.size);
  hidden.add('cell', cells);
  return rows.size + columns.size + cells > 0 ? shown : data;
}

const isFilled = (cell: unknown): boolean => (cell ?? '') !== '';

function isPartlyVisible(
  { top, left, bottom, right }: Range,
  { hiddenRows, hiddenColumns }: Layout,
): boolean {
  let row = top;
  while (row <= bottom && hiddenRows.has(row)) row++;
  return row <= bottom && hiddenColumns.subarray(left, right + 1).includes(0);
}
