export interface MergedRow {
  cells: string[];
  /** The columns in which this row's cell is merged with the cell above. */
  merged?: number[] | undefined;
}

/** Copies each merged cell's value into every row that it spans. Rows that share a merged title are joined into one. */
export function unmerged<Row extends MergedRow>(rows: Row[], titleColumn: number): Row[] {
  const kept: Row[] = [];
  for (const row of rows) {
    const { cells, merged = [] } = row;
    const above = kept.at(-1)?.cells;
    if (above && merged.includes(titleColumn)) {
      cells.forEach((cell, at) => {
        if (cell && !merged.includes(at)) above[at] = above[at] ? `${above[at]}\n${cell}` : cell;
      });
      continue;
    }
    for (const at of merged) cells[at] = above?.[at] ?? '';
    kept.push(row);
  }
  return kept;
}
