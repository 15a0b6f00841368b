import { literal } from '../contracts/text.ts';
import type { Workflows } from '../engine/workflows.ts';
import { markStarted, type StoredExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';

/** Starts the workflow of a stored execution. Any number of callers may do so at once. */
export async function startWorkflow(
  store: Store,
  workflows: Workflows,
  { execution, input, round }: StoredExecution,
): Promise<void> {
  await workflows.start(execution.kind, {
    workflowId: execution.id,
    args: [input],
    staticSummary: literal(execution.summary),
    workflowIdConflictPolicy: 'USE_EXISTING',
    workflowIdReusePolicy: round > 0 ? 'ALLOW_DUPLICATE' : 'REJECT_DUPLICATE',
  });
  await markStarted(store, execution.id);
}
