import type { ReminderState } from '../contracts/reminder-state.ts';
import { literal } from '../contracts/text.ts';
import type { Workflows } from '../engine/workflows.ts';
import { markStarted, type StoredExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';

/**
 * A low priority. Temporal serves lower keys first, and its default is 3. A workflow's activities inherit its
 * priority.
 */
const BEHIND = { priorityKey: 4 };
const NOW_MS = 60_000;

/**
 * Returns true if the workflow can have a low priority. That applies to a reminder that is over a minute overdue, or
 * not due for over a minute. Many such reminders start at once after a machine was off, and they must not delay
 * requests that somebody is waiting for.
 */
function canWait({ execution, details }: StoredExecution): boolean {
  if (execution.kind !== 'reminder') return false;
  const { next } = details as ReminderState;
  return next !== null && Math.abs(next - Date.now()) > NOW_MS;
}

/**
 * Starts the workflow that carries out a stored request (an "execution"). Any number of callers may do so at once. A
 * delayed start can reach Temporal after the execution has ended, so each workflow first checks in the database that
 * its execution is unfinished. With `replace`, a workflow that is running under this ID is terminated first.
 */
export async function startWorkflow(
  store: Store,
  workflows: Workflows,
  stored: StoredExecution,
  { replace = false } = {},
): Promise<void> {
  const { execution, input, round } = stored;
  await workflows.start(execution.kind, {
    workflowId: execution.id,
    args: [input],
    priority: canWait(stored) ? BEHIND : undefined,
    staticSummary: literal(execution.summary),
    workflowIdConflictPolicy: replace ? 'TERMINATE_EXISTING' : 'USE_EXISTING',
    workflowIdReusePolicy: replace || round > 0 ? 'ALLOW_DUPLICATE' : 'REJECT_DUPLICATE',
  });
  await markStarted(store, execution.id, round);
}
