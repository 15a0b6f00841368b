/**
 * Periodically compares oncely's database with Temporal, and repairs any mismatch. Each unfinished execution (the
 * database record of one request) should have a running workflow. Counts are compared before workflows are listed, so
 * that thousands of pending reminders cost little.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { Logger } from 'pino';
import { hasEnded, type Kind, SLOT_IS_FREE, WORKFLOW_KINDS } from '../src/contracts/execution.ts';
import { PLAN, type PlanInput } from '../src/contracts/plan.ts';
import { reportDoubts } from '../src/effects/doubts.ts';
import { closedBefore, deleteHistories } from '../src/engine/histories.ts';
import { ignoring, overGrpc } from '../src/engine/workflows.ts';
import { sweepSecrets } from '../src/executions/end.ts';
import { reconcile } from '../src/executions/reconcile.ts';
import { isOnThisHost } from '../src/home/home.ts';
import { isObsoletePlanReminder } from '../src/plans/apply.ts';
import { readSession } from '../src/plans/read.ts';
import { findExecution, listLive, readExecution } from '../src/store/executions.ts';
import type { Store } from '../src/store/store.ts';
import { sessionOf } from '../src/store/work-sessions.ts';
import { readWork } from '../src/work/record.ts';
import { hasFreeSlot } from '../src/work/slots.ts';
import { reportStuck } from './stuck.ts';

const PASS_MS = Number(process.env.ONCELY_RECONCILE_MS) || 15_000;
/**
 * The reconciler lists the running workflows of one kind, such as reminders, in every pass if there are at most this
 * many. If there are more, it lists them only when Temporal's count differs from the database's.
 */
const ALWAYS_LISTED = 200;
/**
 * All workflows are listed this often, whatever the counts say. Equal counts can hide a mismatch, if one workflow is
 * missing and another is extra.
 */
const LIST_ALL_MS = 3600_000;
/** How long the histories of a recurring reminder's earlier runs are kept. Each occurrence leaves about 5 KB behind. */
const EARLIER_RUNS_MS = 24 * 3600_000;
/** The time limit for each repair. */
const DEADLINE_MS = 20_000;

export interface Reconciling {
  store: Store;
  client: Client;
  taskQueue: string;
  embedded: boolean;
  log: Pick<Logger, 'warn'>;
}

export async function keepReconciling(context: Reconciling, signal: AbortSignal): Promise<void> {
  for (let listedAt = 0; !signal.aborted; await sleep(PASS_MS, undefined, { signal }).catch(() => {})) {
    const listAll = Date.now() - listedAt > LIST_ALL_MS;
    try {
      await reconcileAll(context, listAll);
      if (listAll) listedAt = Date.now();
    } catch (error) {
      context.log.warn({ error }, 'cannot compare the store with Temporal');
    }
  }
}

export async function reconcileAll(context: Reconciling, listAll: boolean): Promise<void> {
  const { store, client, log } = context;
  const workflows = overGrpc((call) => call(client, context));
  // One execution that cannot be repaired must not hold up the others.
  const repair = (id: string, work: () => Promise<void>): Promise<void> =>
    client
      .withDeadline(Date.now() + DEADLINE_MS, work)
      .catch((error: unknown) => log.warn({ error, workflowId: id }, 'cannot repair'));

  const allLive = new Set<string>();
  const suspects: { id: string; dueAt: number }[] = [];
  for (const kind of WORKFLOW_KINDS) {
    const live = await listLive(store, kind);
    const isRunning = await runningAmong(context, kind, live.length, listAll);
    for (const { id, started } of live) {
      allLive.add(id);
      if (kind === 'work') await repair(id, () => wakeWork(context, id));
      if (kind === 'plan') await repair(id, () => withdrawOrphanedProposal(context, id));
      if (kind === 'reminder' && (await isObsoletePlanReminder(store, id)))
        await repair(id, () =>
          client.workflow
            .getHandle(id)
            .cancel()
            .then(() => {}, ignoring('WorkflowNotFoundError')),
        );
      if (started && isRunning(id)) continue;
      const stored = await findExecution<object, { next?: number }>(store, id);
      // An execution that runs programs is repaired only on its own machine, since no other can stop its processes.
      if (stored && (await isOnThisHost(store.home, stored.request)))
        suspects.push({ id, dueAt: stored.details.next ?? 0 });
    }
  }
  // The reminders that are due soonest are repaired first, because starting thousands of lost reminders takes minutes.
  for (const { id } of suspects.sort((a, b) => a.dueAt - b.dueAt))
    await repair(id, () => reconcile(store, workflows, id));
  await sweepSecrets(store, allLive);
  await reportDoubts(store);
  await reportStuck(store, client, context.taskQueue);
  if (listAll && context.embedded) {
    const old = closedBefore(context.taskQueue, Date.now() - EARLIER_RUNS_MS);
    await deleteHistories(client, `${old} AND ExecutionStatus = "ContinuedAsNew"`);
  }
}

/**
 * Gives a function that tells whether a workflow is listed as running. Temporal's lists lag a little, so `reconcile`
 * checks each missing workflow again before it acts.
 */
async function runningAmong(
  { client, taskQueue }: Reconciling,
  kind: Kind,
  live: number,
  listAll: boolean,
): Promise<(id: string) => boolean> {
  const query = `WorkflowType = "${kind}" AND TaskQueue = "${taskQueue}" AND ExecutionStatus = "Running"`;
  if (live === 0 || (live > ALWAYS_LISTED && !listAll && (await client.workflow.count(query)).count === live))
    return () => true;
  const running = new Set<string>();
  for await (const { workflowId } of client.workflow.list({ query })) running.add(workflowId);
  return (id) => running.has(id);
}

/**
 * Signals an `oncely work` job if its plans have been answered, or if its turn to run a program has come. Another
 * workflow normally sends that signal, but may have been terminated before it could. An extra signal does no harm.
 */
async function wakeWork({ store, client }: Reconciling, id: string): Promise<void> {
  const { execution, request, details } = await readWork(store, id);
  if (!(await isOnThisHost(store.home, request))) return;
  const signal = (name: string): Promise<void> =>
    client.workflow.getHandle(id).signal(name).catch(ignoring('WorkflowNotFoundError'));
  if (
    execution.state === 'waiting' &&
    (await readSession(store, sessionOf(id))).proposal?.state !== 'waiting'
  )
    await signal(PLAN.answered);
  if (details.turn === 'wanted' && (await hasFreeSlot(store, id))) await signal(SLOT_IS_FREE);
}

/**
 * Withdraws the plans that an `oncely work` job proposed, if the job was terminated. Otherwise the user would keep
 * getting reminders to choose one.
 */
async function withdrawOrphanedProposal({ store, client }: Reconciling, id: string): Promise<void> {
  const { notify, proposal } = await readSession(
    store,
    ((await readExecution(store, id)).input as PlanInput).session,
  );
  const proposer = notify && (await findExecution(store, notify));
  if (proposer && hasEnded(proposer.execution.state) && proposal?.state === 'waiting')
    await client.workflow
      .getHandle(id)
      .executeUpdate(PLAN.withdraw, { args: [{ version: proposal.version }] });
}
