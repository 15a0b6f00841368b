import type { ReminderState } from '../contracts/reminder-state.ts';
import { literal } from '../contracts/text.ts';
import type { Workflows } from '../engine/workflows.ts';
import { markStarted, type StoredExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';

/** Temporal serves lower keys first, and its default is 3. A workflow's activities inherit its key. */
const BEHIND = { priorityKey: 4 };
const NOW_MS = 60_000;

/** Reminders for later are what piles up while a machine is off. Everything else has somebody waiting for it. */
function canWait({ execution, details }: StoredExecution): boolean {
  if (execution.kind !== 'reminder') return false;
  const { next } = details as ReminderState;
  return next !== null && Math.abs(next - Date.now()) > NOW_MS;
}

/**
 * Starts the workflow of a stored execution. Any number of callers may do so at once. A start that is held up can
 * arrive after the execution's end, and Temporal may take it, so each workflow first asks the store whether it is over.
 */
export async function startWorkflow(
  store: Store,
  workflows: Workflows,
  stored: StoredExecution,
): Promise<void> {
  const { execution, input, round } = stored;
  await workflows.start(execution.kind, {
    workflowId: execution.id,
    args: [input],
    priority: canWait(stored) ? BEHIND : undefined,
    staticSummary: literal(execution.summary),
    workflowIdConflictPolicy: 'USE_EXISTING',
    workflowIdReusePolicy: round > 0 ? 'ALLOW_DUPLICATE' : 'REJECT_DUPLICATE',
  });
  await markStarted(store, execution.id, round);
}
