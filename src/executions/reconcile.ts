import { hasEnded, type Status } from '../contracts/execution.ts';
import type { Workflows } from '../engine/workflows.ts';
import { readExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { abandonExecution } from './end.ts';
import { startWorkflow } from './start.ts';
import { wakeWatch } from './wake-watch.ts';

/**
 * Makes the store and Temporal agree on one execution. A workflow that is missing, because its client died or
 * Temporal's database was lost, is started. An execution whose workflow closed without a report is ended.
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
    // A work starts its own commands as child workflows, so a missing one is left to the work, unless the work has
    // ended.
    if (!hasEnded((await readExecution(store, stepOf)).execution.state)) return;
  } else if (status !== 'CANCELLED') {
    const message = `Its workflow ended as ${status.toLowerCase()} without a result. Go on with: oncely retry ${id}`;
    end = { state: 'failed', progress, error: { code: 'engine', message } };
  }
  await abandonExecution(store, stored, end);
  if (kind === 'work') await wakeWatch(store, workflows, id);
}
