/**
 * Saves the statuses that workflows report, and drops outdated ones. An old workflow run may keep reporting after a
 * newer run has replaced it. That happens if a worker was frozen, or if the Temporal server lost its database. So each
 * execution (one request to oncely) records one run as its owner. Only the owner's reports are accepted, and only in
 * order.
 */

import { wrongState } from '../contracts/errors.ts';
import { hasEnded, type Status } from '../contracts/execution.ts';
import { oneLine } from '../contracts/text.ts';
import { IS_LIVE, PAST_EVERY_EVENT, type Row, updateExecution } from './executions.ts';
import type { Store } from './store.ts';

/** One run of an execution's workflow. */
export interface Run {
  run: string;
  /** Asks Temporal whether this is the workflow's latest run. */
  isLatest(): Promise<boolean>;
}

/** The workflow run that reports a status, and how far that run has got. */
export interface Reporter extends Run {
  /** The length of the run's history. */
  event: number;
}

/** Updates the execution's row if it meets the SQL condition, and returns whether it did. */
type WriteIf = (condition: string, ...values: unknown[]) => Promise<boolean>;

/**
 * Saves a status. Workflows pass `from`, which lets an outdated report be detected and dropped. If the status is
 * saved, the callback `andThen` runs in the same transaction.
 */
export async function saveStatus(
  store: Store,
  id: string,
  { state, progress, error, details }: Status,
  from?: Reporter,
  andThen?: () => Promise<void>,
): Promise<void> {
  const change = {
    state,
    progress: oneLine(progress),
    started: 1,
    dismissed: 0,
    error: error ? JSON.stringify(error) : null,
    details: details && JSON.stringify(details),
    reported_run: from?.run,
    reported_event: from?.event,
  };
  const saveIf: WriteIf = (condition, ...values) =>
    store.atomically(async () => {
      const saved = await updateExecution(store, id, change, condition, ...values);
      if (saved) await andThen?.();
      return saved;
    });
  await (from ? writeInOrder(store, id, from, saveIf) : saveIf('true'));
}

/**
 * Records this workflow run as the owner of an unfinished execution, unless Temporal has a newer run. This stops an
 * older run from ending the execution, which would delete secrets and files that are still needed.
 */
export async function takeOver(store: Store, id: string, kind: string, by: Run): Promise<void> {
  const last = await lastReport(store, id);
  if (last?.kind !== kind || hasEnded(last.state) || isOwn(last, by.run)) return;
  const change = { reported_run: by.run, reported_event: 0 };
  const takeIf: WriteIf = (condition, ...values) =>
    // This single write needs a transaction. On PostgreSQL it could otherwise land between the read and the write in
    // `abandonExecution`.
    store.atomically(() => updateExecution(store, id, change, `(${condition}) and ${IS_LIVE}`, ...values));
  await writeInOrder(store, id, { ...by, event: 0 }, takeIf);
  await refuseOvertaken(store, id, by.run);
}

/** Throws if the execution has not ended and another run owns it. */
export async function refuseOvertaken(store: Store, id: string, run: string): Promise<void> {
  const last = await lastReport(store, id);
  if (last?.reported_run && !hasEnded(last.state) && !isOwn(last, run))
    throw wrongState(`A later run of its workflow has taken over ${id}.`);
}

/** Makes the store drop all further reports from the run that owns the execution. */
export async function silenceRun(store: Store, id: string): Promise<void> {
  await updateExecution(store, id, { reported_event: PAST_EVERY_EVENT });
}

/**
 * Performs the write in any of three cases. The first is that the execution has no owner. The second is that this run
 * is the owner and has saved no later report. The third is that Temporal names this run as the latest.
 */
async function writeInOrder(store: Store, id: string, from: Reporter, writeIf: WriteIf): Promise<void> {
  const { run, event } = from;
  const inOrder = 'reported_run is null or (reported_run = ? and reported_event <= ?)';
  // The loop tries again if another run's report was saved while Temporal was being asked.
  for (let tried: string | undefined; !(await writeIf(inOrder, run, event)); ) {
    const last = (await lastReport(store, id))?.reported_run;
    if (!last || last === run || last === tried || !(await from.isLatest())) return;
    if (await writeIf('reported_run = ?', last)) return;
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
