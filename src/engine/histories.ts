/**
 * Deletes workflow histories from the embedded Temporal server, which would otherwise keep each for a year. Results are
 * not lost, because oncely's own database has them.
 */
import type { Client } from '@temporalio/client';

/** The gRPC status code that Temporal returns for a workflow that is already deleted. */
const NOT_FOUND = 5;

/** Builds the Temporal list query that matches oncely's workflows that closed before `time`. */
export const closedBefore = (taskQueue: string, time: number): string =>
  `TaskQueue = "${taskQueue}" AND CloseTime < "${new Date(time).toISOString()}"`;

/**
 * Deletes every workflow that matches `query`, and returns how many. The server finishes the deletion in the
 * background.
 */
export async function deleteHistories(client: Client, query: string): Promise<number> {
  const { namespace } = client.options;
  let count = 0;
  for await (const { workflowId, runId } of client.workflow.list({ query })) {
    await client.workflowService
      .deleteWorkflowExecution({ namespace, workflowExecution: { workflowId, runId } })
      .catch((error: { code?: number }) => {
        if (error.code !== NOT_FOUND) throw error;
      });
    count++;
  }
  return count;
}
