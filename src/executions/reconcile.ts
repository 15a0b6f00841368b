import { hasEnded, type Status } from '../contracts/execution.ts';
import type { Workflows } from '../engine/workflows.ts';
import { readExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { abandonExecution } from './end.ts';
import { startWorkflow } from './start.ts';
import { wakeWatch } from './wake-watch.ts';

/**
 * Makes oncely's database and Temporal agree on one execution, which is the record of one request. If its workflow is
 * missing, the workflow is started. That happens when the client died too early, or Temporal's database was lost. If
 * the workflow closed without saving a final status, the execution is marked as ended.
 */
export async function reconcile(store: Store, workflows: Workflows, id: string): Promise<void> {
  const stored = await readExecution(store, id);
  const { kind, state, progress, partOf } = stored.execution;
  if (hasEnded(state) || kind === 'effect') return;
  const stepOf = kind === 'command' ? partOf : undefined;
  if (!stored.started && !stepOf) return startWorkflow(store, workflows, stored);

  const status = await workflows.describe(id);
  if (status === 'RUNNING' || status === 'CONTINUED_AS_NEW') return;
  let end: Status = { state: 'cancelled', progress };
  if (!status || !stored.started) {
    if (!stepOf) return startWorkflow(store, workflows, stored);
    // This command belongs to an `oncely work` job, which starts its commands itself, as child workflows. So nothing
    // is done while the job is unfinished. If the job has ended, the command is marked as cancelled.
    if (!hasEnded((await readExecution(store, stepOf)).execution.state)) return;
  } else if (status !== 'CANCELLED') {
    const message = `Its workflow ended as ${status.toLowerCase()} without a result. Go on with: oncely retry ${id}`;
    end = { state: 'failed', progress, error: { code: 'engine', message } };
  }
  await abandonExecution(store, stored, end);
  if (kind === 'work') await wakeWatch(store, workflows, id);
}
