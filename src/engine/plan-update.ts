import { type Client, WithStartWorkflowOperation } from '@temporalio/client';
import { PLAN } from '../contracts/plan.ts';
import { literal, shorten } from '../contracts/text.ts';
import { planId } from '../store/plans.ts';

/**
 * Sends a Temporal update to an agent session's plan workflow, and starts that workflow if needed. Repeating an
 * `updateId` returns the first reply.
 */
export function updatePlan<T>(
  client: Client,
  taskQueue: string,
  session: string,
  update: { name: string; argument: object; updateId: string },
): Promise<T> {
  return client.workflow.executeUpdateWithStart(update.name, {
    args: [update.argument],
    updateId: update.updateId,
    startWorkflowOperation: new WithStartWorkflowOperation(PLAN.workflow, {
      workflowId: planId(session),
      taskQueue,
      args: [{ session }],
      staticSummary: literal(shorten(`Plans for session ${session}`, 120)),
      workflowIdConflictPolicy: 'USE_EXISTING',
    }),
  });
}
