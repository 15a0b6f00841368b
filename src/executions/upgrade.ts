/**
 * A workflow whose steps have changed in this release cannot replay its history. Before the worker takes any task,
 * it therefore starts such workflows again from what the store holds. No process is stopped: a program that is
 * running goes on under its supervisor, and the new workflow waits for it.
 */
import { type Kind, WORKFLOW_KINDS } from '../contracts/execution.ts';
import { WORKFLOW_VERSIONS } from '../contracts/workflow-versions.ts';
import { type Client, ignoring, overGrpc } from '../engine/workflows.ts';
import { listLive, readExecution, updateExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { startWorkflow } from './start.ts';

/** It is safe to run again after a crash, and in several workers at once. */
export async function restartOutdated(store: Store, client: Client, taskQueue: string): Promise<void> {
  const workflows = overGrpc((call) => call(client, { taskQueue }));
  const markCurrent = (id: string, kind: Kind): Promise<unknown> =>
    updateExecution(store, id, { workflow_version: WORKFLOW_VERSIONS[kind] ?? 0 });
  const listSteps = async (id: string): Promise<string[]> =>
    (await listLive(store, 'command')).filter(({ part_of }) => part_of === id).map((step) => step.id);

  for (const id of await listOutdated(store)) {
    // A step that is marked as not started is left for its work to start, and the reconciler does not stop its program.
    await store.atomically(async () => {
      if (!(await listOutdated(store)).has(id)) return;
      for (const step of await listSteps(id)) await updateExecution(store, step, { started: 0 });
    });
    await store.atomically(async () => {
      if (!(await listOutdated(store)).has(id)) return;
      const stored = await readExecution(store, id);
      const handle = client.workflow.getHandle(id);
      const old = await handle.describe().catch(ignoring('WorkflowNotFoundError'));
      // Steps go first. If their work were terminated first, Temporal would cancel them, which stops their programs.
      for (const step of await listSteps(id)) {
        await client.workflow.getHandle(step).terminate('upgraded').catch(ignoring('WorkflowNotFoundError'));
        await markCurrent(step, 'command');
      }
      if (old?.status.name === 'RUNNING') {
        await startWorkflow(store, workflows, stored, { replace: true });
        if (old.raw.workflowExtendedInfo?.cancelRequested) await handle.cancel();
      }
      await markCurrent(id, stored.execution.kind);
    });
  }
}

/** Gives the IDs of the executions to restart. For an outdated step of a work, that is the work. */
async function listOutdated(store: Store): Promise<Set<string>> {
  const outdated = new Set<string>();
  for (const kind of WORKFLOW_KINDS.filter((kind) => WORKFLOW_VERSIONS[kind])) {
    for (const { id, part_of, workflow_version } of await listLive(store, kind))
      if (workflow_version !== WORKFLOW_VERSIONS[kind]) outdated.add((kind === 'command' && part_of) || id);
  }
  return outdated;
}
