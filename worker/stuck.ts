/**
 * Puts a message in the user's inbox when a workflow's code fails again and again, for example because its history
 * does not replay. The workflow is left running. Temporal keeps retrying it, so it can go on once a release fixes the
 * bug.
 */
import type { Client } from '@temporalio/client';
import { findExecution } from '../src/store/executions.ts';
import { reportToInbox } from '../src/store/inbox.ts';
import type { Store } from '../src/store/store.ts';

/**
 * A query for stuck workflows. Temporal sets this search attribute after five workflow tasks in a row have failed or
 * timed out.
 */
const FLAGGED =
  'TemporalReportedProblems IN ("category=WorkflowTaskFailed", "category=WorkflowTaskTimedOut")';
/** A Temporal server older than 1.30 lacks that search attribute, and answers the query with this gRPC status. */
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
