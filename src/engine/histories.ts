/** Deletes histories from the embedded server, which would keep each for a year. The store has what must last. */
import type { Client } from '@temporalio/client';

/** gRPC's status for a workflow that an earlier call has deleted. */
const NOT_FOUND = 5;

/** The query for oncely's workflows that closed before a time. */
export const closedBefore = (taskQueue: string, time: number): string =>
  `TaskQueue = "${taskQueue}" AND CloseTime < "${new Date(time).toISOString()}"`;

/** Gives their number. The server finishes the deleting in the background. */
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
