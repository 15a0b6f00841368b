/**
 * Reads and writes the `findings` table. A finding is a problem or task that `oncely file` read from a document, to be
 * filed as an issue.
 */

import { inParts } from '../contracts/collections.ts';
import { type Decision, OUTCOMES, type Outcome, type Totals } from '../contracts/issue-run.ts';
import type { FindingRecord, FingerprintedFinding } from './finding-record.ts';
import type { Store } from './store.ts';

export type * from './finding-record.ts';

const JSON_COLUMNS = ['advice', 'decision', 'plan', 'result'] as const;

interface Row extends Record<(typeof JSON_COLUMNS)[number], string | null> {
  run: string;
  position: number;
  finding: string;
  outcome: Outcome | 'held' | null;
}

export async function addFindings(
  store: Store,
  run: string,
  findings: FingerprintedFinding[],
): Promise<void> {
  for (const some of inParts(findings)) {
    // In the stored JSON, a finding's fingerprints are called `marks`.
    const values = some.flatMap(({ fingerprints: marks, ...finding }) => [
      run,
      finding.index,
      JSON.stringify({ ...finding, marks }),
    ]);
    await store.query(
      `insert into findings (run, position, finding) values ${some.map(() => '(?, ?, ?)').join()}`,
      ...values,
    );
  }
}

export interface FindingFilter {
  /** Pass null to select the findings that have no outcome yet. */
  outcome?: Row['outcome'];
  index?: number;
  after?: number;
  limit?: number;
}

/** Returns the run's findings in source order. */
export async function readFindings(
  store: Store,
  run: string,
  filter: FindingFilter = {},
): Promise<FindingRecord[]> {
  const { outcome, index, after, limit } = filter;
  const clauses = Object.entries({
    'and outcome = ?': outcome,
    'and position = ?': index,
    'and position > ?': after,
  }).filter(([, value]) => value !== undefined && value !== null);
  const { rows } = await store.query<Row>(
    `select * from findings where run = ? ${outcome === null ? 'and outcome is null' : ''}
    ${clauses.map(([clause]) => clause).join(' ')} order by position ${limit === undefined ? '' : 'limit ?'}`,
    ...[run, ...clauses.map(([, value]) => value), ...(limit === undefined ? [] : [limit])],
  );
  return rows.map(parseRow);
}

function parseRow(row: Row): FindingRecord {
  const { marks: fingerprints, ...finding } = JSON.parse(row.finding);
  const record: FindingRecord = { finding: { ...finding, fingerprints }, outcome: row.outcome ?? undefined };
  for (const column of JSON_COLUMNS) record[column] = row[column] ? JSON.parse(row[column]) : undefined;
  return record;
}

export async function readDecisions(store: Store, run: string): Promise<Decision[]> {
  const text = 'select decision from findings where run = ? and decision is not null order by position';
  return (await store.column(text, run)).map((decision) => JSON.parse(decision));
}

/**
 * Updates a finding, unless it already has a final outcome. Being held for review is not final. Returns true if the
 * finding was updated.
 */
export async function amendFinding(
  store: Store,
  run: string,
  index: number,
  change: Omit<FindingRecord, 'finding'>,
): Promise<boolean> {
  const { changed } = await store.query(
    `update findings set outcome = coalesce(?, outcome), ${JSON_COLUMNS.map((name) => `${name} = coalesce(?, ${name})`).join()}
     where run = ? and position = ? and (outcome is null or outcome = 'held')`,
    change.outcome ?? null,
    ...JSON_COLUMNS.map((name) => (change[name] ? JSON.stringify(change[name]) : null)),
    run,
    index,
  );
  return changed;
}

/** Removes the findings that have no outcome, or are held for a review. */
export async function removeOpenFindings(store: Store, run: string): Promise<void> {
  await store.query("delete from findings where run = ? and (outcome is null or outcome = 'held')", run);
}

/** Makes the failed or the held findings pending again. */
export async function reopenFindings(store: Store, run: string, outcome: 'failed' | 'held'): Promise<void> {
  await store.query(
    'update findings set outcome = null, result = null where run = ? and outcome = ?',
    run,
    outcome,
  );
}

/**
 * Counts a run's findings by outcome. Findings that are `held`, which means waiting for a review, are also counted in
 * `totals.pending`.
 */
export async function countFindings(
  store: Store,
  run: string,
): Promise<{ totals: Totals; held: number; all: number }> {
  const text = 'select outcome, count(*) as count from findings where run = ? group by outcome';
  const { rows } = await store.query<Pick<Row, 'outcome'> & { count: unknown }>(text, run);
  const count = (outcome: Row['outcome']): number =>
    Number(rows.find((row) => row.outcome === outcome)?.count ?? 0);
  const totals = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, count(outcome)]));
  return {
    totals: { ...totals, pending: count(null) + count('held') } as Totals,
    held: count('held'),
    all: rows.reduce((sum, row) => sum + Number(row.count), 0),
  };
}
