/** The rows that hold the findings of issue runs. */

import { type Decision, OUTCOMES, type Outcome, type Totals } from '../contracts/issue-run.ts';
import type { FindingRecord, FingerprintedFinding } from './finding-record.ts';
import { inParts } from './in-parts.ts';
import type { Store } from './store.ts';

export type * from './finding-record.ts';

const JSON_COLUMNS = ['advice', 'decision', 'plan', 'result'] as const;

interface Row extends Record<(typeof JSON_COLUMNS)[number], string | null> {
  run: string;
  position: number;
  finding: string;
  outcome: Outcome | 'held' | null;
}

interface Tables {
  findings: Row;
}

export async function addFindings(
  store: Store,
  run: string,
  findings: FingerprintedFinding[],
): Promise<void> {
  for (const some of inParts(findings)) {
    // The stored name of a finding's fingerprints is `marks`.
    const rows = some.map(({ fingerprints: marks, ...finding }) => ({
      run,
      position: finding.index,
      finding: JSON.stringify({ ...finding, marks }),
    }));
    await store.db<Tables>().insertInto('findings').values(rows).execute();
  }
}

export interface FindingFilter {
  /** Null for those without one. */
  outcome?: Row['outcome'];
  index?: number;
  after?: number;
  limit?: number;
}

/** In source order. */
export async function readFindings(
  store: Store,
  run: string,
  filter: FindingFilter = {},
): Promise<FindingRecord[]> {
  let query = store
    .db<Tables>()
    .selectFrom('findings')
    .selectAll()
    .where('run', '=', run)
    .orderBy('position');
  if (filter.outcome !== undefined)
    query = query.where('outcome', filter.outcome ? '=' : 'is', filter.outcome);
  if (filter.index !== undefined) query = query.where('position', '=', filter.index);
  if (filter.after !== undefined) query = query.where('position', '>', filter.after);
  if (filter.limit !== undefined) query = query.limit(filter.limit);
  return (await query.execute()).map(recordOf);
}

/** The next findings without an outcome. */
export async function readPending(
  store: Store,
  run: string,
  after: number,
  limit: number,
): Promise<FindingRecord[]> {
  const text =
    'select * from findings where run = ? and outcome is null and position > ? order by position limit ?';
  return (await store.query<Row>(text, run, after, limit)).rows.map(recordOf);
}

function recordOf(row: Row): FindingRecord {
  const { marks: fingerprints, ...finding } = JSON.parse(row.finding);
  const record: FindingRecord = { finding: { ...finding, fingerprints }, outcome: row.outcome ?? undefined };
  for (const column of JSON_COLUMNS) record[column] = row[column] ? JSON.parse(row[column]) : undefined;
  return record;
}

export async function readDecisions(store: Store, run: string): Promise<Decision[]> {
  const rows = await store
    .db<Tables>()
    .selectFrom('findings')
    .select('decision')
    .where('run', '=', run)
    .where('decision', 'is not', null)
    .orderBy('position')
    .execute();
  return rows.map(({ decision }) => JSON.parse(decision ?? ''));
}

/** Changes a finding that has no outcome or is held, and says whether it did. An outcome is written once. */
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

/** Removes the findings that have no outcome or are held. */
export async function removeOpenFindings(store: Store, run: string): Promise<void> {
  await store.query("delete from findings where run = ? and (outcome is null or outcome = 'held')", run);
}

/** Makes the failed or the held findings pending again. */
export async function reopenFindings(store: Store, run: string, outcome: 'failed' | 'held'): Promise<void> {
  await store
    .db<Tables>()
    .updateTable('findings')
    .set({ outcome: null, result: null })
    .where('run', '=', run)
    .where('outcome', '=', outcome)
    .execute();
}

/** `held` is part of `totals.pending`. */
export async function countFindings(
  store: Store,
  run: string,
): Promise<{ totals: Totals; held: number; all: number }> {
  const rows = await store
    .db<Tables>()
    .selectFrom('findings')
    .select(({ fn }) => ['outcome', fn.countAll().as('count')])
    .where('run', '=', run)
    .groupBy('outcome')
    .execute();
  const count = (outcome: Row['outcome']): number =>
    Number(rows.find((row) => row.outcome === outcome)?.count ?? 0);
  const totals = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, count(outcome)]));
  return {
    totals: { ...totals, pending: count(null) + count('held') } as Totals,
    held: count('held'),
    all: rows.reduce((sum, row) => sum + Number(row.count), 0),
  };
}
