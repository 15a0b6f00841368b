import { oneLine } from '../contracts/text.ts';

/** Formats rows as aligned columns. The last column is not padded, so it can hold text of any width. */
export function table(rows: string[][], indent = ''): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = cells.reduce<number[]>(
    (most, row) => row.map((cell, at) => Math.max(most[at] ?? 0, cell.length)),
    [],
  );
  return cells
    .map((row) =>
      `${indent}${row.map((cell, at) => (at < row.length - 1 ? cell.padEnd(widths[at] ?? 0) : cell)).join('  ')}`.trimEnd(),
    )
    .join('\n');
}

/** Formats names and values as an indented table, leaving out the rows with no value. */
export function factTable(facts: [name: string, value: string | false | 0 | null | undefined][]): string {
  return table(
    facts.flatMap(([name, value]) => (value ? [[name, value]] : [])),
    '  ',
  );
}

export const indented = (text: string): string => text.replace(/^(?=.)/gm, '  ');

export const paragraphs = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join('\n\n');
