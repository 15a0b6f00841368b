/**
 * Stores the lines of the audit log that each filing run writes. Each line is stored with the byte offset at which it
 * ends in the log file.
 */
import type { Store } from './store.ts';

interface Line {
  end_offset: number;
  line: string;
}

const LINES_AT_ONCE = 500;

/** Adds a line, unless the run already has a line with this key. */
export async function addLine(store: Store, run: string, key: string, fields: object): Promise<void> {
  const line = `${JSON.stringify({ run, at: new Date().toISOString(), ...fields })}\n`;
  await store.atomically(() =>
    store.query(
      `insert into audit_lines (run, key, line, end_offset)
       values (?, ?, ?, (select coalesce(max(end_offset), 0) from audit_lines where run = ?) + ?) on conflict do nothing`,
      run,
      key,
      line,
      run,
      Buffer.byteLength(line),
    ),
  );
}

export function readLine<Fields>(store: Store, run: string, key: string): Promise<Fields | undefined> {
  return store.json('select line from audit_lines where run = ? and key = ?', run, key);
}

/** Yields the lines that end after `offset`, in batches. */
export async function* readLines(store: Store, run: string, offset = 0): AsyncIterable<Line[]> {
  for (let after = offset; ; ) {
    const { rows: lines } = await store.query<Line>(
      `select end_offset, line from audit_lines where run = ? and end_offset > ? order by end_offset limit ${LINES_AT_ONCE}`,
      run,
      after,
    );
    const last = lines.at(-1);
    if (last) yield lines;
    if (!last || lines.length < LINES_AT_ONCE) return;
    after = last.end_offset;
  }
}

/** Returns the last line that ends at or before `offset`. Such a line must exist. */
export async function lineBefore(store: Store, run: string, offset: number): Promise<Line> {
  const text =
    'select end_offset, line from audit_lines where run = ? and end_offset <= ? order by end_offset desc limit 1';
  return (await store.first<Line>(text, run, offset)) as Line;
}

export async function firstLine(store: Store, run: string): Promise<string> {
  const text = 'select line from audit_lines where run = ? order by end_offset limit 1';
  return ((await store.first<Line>(text, run)) as Line).line;
}
