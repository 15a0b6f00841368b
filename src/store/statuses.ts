/**
 * Who may say what state an execution is in. A worker that was frozen, or whose server lost its database, goes on
 * with a run that has been overtaken. So an execution belongs to one run at a time, whose reports count in order.
 */
import { type RawBuilder, sql } from 'kysely';
import { OncelyError } from '../contracts/errors.ts';
import { hasEnded, type Kind, LIVE_STATES, type Status } from '../contracts/execution.ts';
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
 * A run does this before it reads whether its execution has ended. An earlier run's end is then either seen or
 * dropped, and cannot delete the secrets and files that this run goes on with.
 */
export async function takeOver(store: Store, id: string, kind: Kind, by: Run): Promise<void> {
  const isLive = sql<boolean>`kind = ${kind} and state in (${sql.join(LIVE_STATES)})`;
  const takeIf: WriteIf = (condition) =>
    // On PostgreSQL a bare write could come between the read and the write of whoever abandons the execution.
    store.atomically(async () => {
      const { numUpdatedRows } = await updateOf(store, id, { reported_run: by.run, reported_event: 0 })
        .where(condition)
        .where(isLive)
        .executeTakeFirstOrThrow();
      return numUpdatedRows > 0;
    });
  await writeInOrder(store, id, { ...by, event: 0 }, takeIf);
}

/** Drops whatever the run that has the execution may still report. */
export async function silenceRun(store: Store, id: string): Promise<void> {
  await updateOf(store, id, { reported_event: PAST_EVERY_EVENT }).execute();
}

/** Does `work` in a transaction. Throws instead if the execution goes on without this run. */
export function unlessOvertaken(
  store: Store,
  id: string,
  run: string,
  work: () => Promise<void>,
): Promise<void> {
  return store.atomically(async () => {
    const last = await lastReport(store, id);
    const isOwn = last?.reported_run === run && last.reported_event !== PAST_EVERY_EVENT;
    if (last && !isOwn && !hasEnded(last.state))
      throw new OncelyError('wrong_state', `A later run of its workflow has taken over ${id}.`);
    await work();
  });
}

/** Writes unless the same run has reported from later in its history, or a later run exists. */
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

type LastReport = Pick<Row, 'state' | 'reported_run' | 'reported_event'>;

async function lastReport(store: Store, id: string): Promise<LastReport | undefined> {
  const text = 'select state, reported_run, reported_event from executions where id = ?';
  return (await store.query<LastReport>(text, id)).rows[0];
}
