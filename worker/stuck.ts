/**
 * Tells the inbox of a workflow whose code fails again and again, as when its history does not replay. It is left
 * running, since Temporal goes on trying and a mended release takes it further.
 */
import type { Client } from '@temporalio/client';
import { findExecution } from '../src/store/executions.ts';
import { reportToInbox } from '../src/store/inbox.ts';
import type { Store } from '../src/store/store.ts';

/** Temporal sets this after five workflow tasks in a row have failed or timed out. */
const FLAGGED =
  'TemporalReportedProblems IN ("category=WorkflowTaskFailed", "category=WorkflowTaskTimedOut")';
/** gRPC's status from a server before 1.30, which has no such attribute. */
const INVALID_ARGUMENT = 3;

export async function reportStuck(store: Store, client: Client, taskQueue: string): Promise<void> {
  const query = `TaskQueue = "${taskQueue}" AND ExecutionStatus = "Running" AND ${FLAGGED}`;
  try {
    for await (const { workflowId: id, runId } of client.workflow.list({ query })) {
      const { summary } = (await findExecution(store, id))?.execution ?? {};
      if (summary === undefined) continue;
      const text = `"${summary}" is stuck: its workflow fails at each try, and the worker's log says why. If it stays so, terminate ${id} in Temporal's Web UI (oncely ui), and then: oncely retry ${id}`;
      await reportToInbox(store, id, `stuck:${runId}`, text);
    }
  } catch (error) {
    if ((error as { cause?: { code?: number } }).cause?.code !== INVALID_ARGUMENT) throw error;
  }
}
