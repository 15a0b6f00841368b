/**
 * Who may say what state an execution is in. A worker that was frozen, or whose server lost its database, goes on
 * with a run that has been overtaken. So an execution belongs to one run at a time, whose reports count in order.
 */
import { type RawBuilder, sql } from 'kysely';
import { OncelyError } from '../contracts/errors.ts';
import { hasEnded, LIVE_STATES, type Status } from '../contracts/execution.ts';
import { oneLine } from '../contracts/text.ts';
import { PAST_EVERY_EVENT, type Row, updateOf } from './executions.ts';
import type { Store } from './store.ts';

/** One run of an execution's workflow. */
export interface Run {
  run: string;
  /** Whether the workflow has no later run. */
  isLatest(): Promise<boolean>;
}

/** Where a workflow's report comes from. */
export interface Reporter extends Run {
  /** The length of the run's history. */
  event: number;
}

/** Returns whether the execution met the condition, and so was written. */
type WriteIf = (condition: RawBuilder<boolean>) => Promise<boolean>;

/**
 * A workflow passes `from`, and a report that has been overtaken is dropped. `andThen` runs only if the status is
 * saved, in the same transaction.
 */
export async function saveStatus(
  store: Store,
  id: string,
  { state, progress, error, details }: Status,
  from?: Reporter,
  andThen?: () => Promise<void>,
): Promise<void> {
  const saveIf: WriteIf = (condition) =>
    store.atomically(async () => {
      const { numUpdatedRows } = await updateOf(store, id, {
        state,
        progress: oneLine(progress),
        started: 1,
        dismissed: 0,
        error: error ? JSON.stringify(error) : null,
        details: details && JSON.stringify(details),
        reported_run: from?.run,
        reported_event: from?.event,
      })
        .where(condition)
        .executeTakeFirstOrThrow();
      if (numUpdatedRows > 0) await andThen?.();
      return numUpdatedRows > 0;
    });
  await (from ? writeInOrder(store, id, from, saveIf) : saveIf(sql`true`));
}

/**
 * Makes a live execution this run's, if no run has it or this one is the latest. An earlier run's end is from then
 * on dropped, and so cannot delete the secrets and files that this run goes on with.
 */
export async function takeOver(store: Store, id: string, kind: string, by: Run): Promise<void> {
  const last = await lastReport(store, id);
  if (last?.kind !== kind || hasEnded(last.state) || isOwn(last, by.run)) return;
  const takeIf: WriteIf = (condition) =>
    // On PostgreSQL a bare write could come between the read and the write of whoever abandons the execution.
    store.atomically(async () => {
      const { numUpdatedRows } = await updateOf(store, id, { reported_run: by.run, reported_event: 0 })
        .where(condition)
        .where('state', 'in', LIVE_STATES)
        .executeTakeFirstOrThrow();
      return numUpdatedRows > 0;
    });
  await writeInOrder(store, id, { ...by, event: 0 }, takeIf);
  await refuseOvertaken(store, id, by.run);
}

/** Throws if the execution goes on without this run. */
export async function refuseOvertaken(store: Store, id: string, run: string): Promise<void> {
  const last = await lastReport(store, id);
  if (last?.reported_run && !hasEnded(last.state) && !isOwn(last, run))
    throw new OncelyError('wrong_state', `A later run of its workflow has taken over ${id}.`);
}

/** Drops whatever the run that has the execution may still report. */
export async function silenceRun(store: Store, id: string): Promise<void> {
  await updateOf(store, id, { reported_event: PAST_EVERY_EVENT }).execute();
}

/** Writes if no run has the execution, if this one has it and has got no further, or else if this one is the latest. */
async function writeInOrder(store: Store, id: string, from: Reporter, writeIf: WriteIf): Promise<void> {
  const { run, event } = from;
  const inOrder = sql<boolean>`(reported_run is null or (reported_run = ${run} and reported_event <= ${event}))`;
  // Another report may come while Temporal is asked.
  for (let tried: string | undefined; !(await writeIf(inOrder)); ) {
    const last = (await lastReport(store, id))?.reported_run;
    if (!last || last === run || last === tried || !(await from.isLatest())) return;
    if (await writeIf(sql`reported_run = ${last}`)) return;
    tried = last;
  }
}

type LastReport = Pick<Row, 'kind' | 'state' | 'reported_run' | 'reported_event'>;

const isOwn = (last: LastReport, run: string): boolean =>
  last.reported_run === run && last.reported_event !== PAST_EVERY_EVENT;

async function lastReport(store: Store, id: string): Promise<LastReport | undefined> {
  const text = 'select kind, state, reported_run, reported_event from executions where id = ?';
  return (await store.query<LastReport>(text, id)).rows[0];
}
