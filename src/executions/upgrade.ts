/**
 * Restarts workflows after an upgrade of oncely. If a workflow's code has changed in this release, the workflow cannot
 * replay its history. So before the worker takes any task, it starts such workflows again from the state in oncely's
 * database. A program that the old workflow started keeps running, and the new workflow waits for it.
 */
import { type Kind, WORKFLOW_KINDS } from '../contracts/execution.ts';
import { WORKFLOW_VERSIONS } from '../contracts/workflow-versions.ts';
import { type Client, ignoring, overGrpc } from '../engine/workflows.ts';
import { listLive, readExecution, updateExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { startWorkflow } from './start.ts';

/**
 * Restarts every workflow that was started with an older version. It is safe to call again after a crash, and from
 * several workers at once.
 */
export async function restartOutdated(store: Store, client: Client, taskQueue: string): Promise<void> {
  const workflows = overGrpc((call) => call(client, { taskQueue }));
  const markCurrent = (id: string, kind: Kind): Promise<unknown> =>
    updateExecution(store, id, { workflow_version: WORKFLOW_VERSIONS[kind] ?? 0 });
  const listSteps = async (id: string): Promise<string[]> =>
    (await listLive(store, 'command')).filter(({ part_of }) => part_of === id).map((step) => step.id);

  for (const id of await listOutdated(store)) {
    // An `oncely work` job may have commands running, whose workflows are about to be terminated. The worker's
    // periodic check would notice that and stop their programs. Marking the commands as not started prevents this, and
    // the restarted job then takes them over.
    await store.atomically(async () => {
      if (!(await listOutdated(store)).has(id)) return;
      for (const step of await listSteps(id)) await updateExecution(store, step, { started: 0 });
    });
    await store.atomically(async () => {
      if (!(await listOutdated(store)).has(id)) return;
      const stored = await readExecution(store, id);
      const handle = client.workflow.getHandle(id);
      const old = await handle.describe().catch(ignoring('WorkflowNotFoundError'));
      // The commands' workflows are terminated before the job's own workflow. In the other order Temporal would cancel
      // them, which would stop their programs.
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

/**
 * Returns the IDs of the workflows to restart. If an outdated command belongs to an `oncely work` job, the job's ID is
 * returned instead of the command's.
 */
async function listOutdated(store: Store): Promise<Set<string>> {
  const outdated = new Set<string>();
  for (const kind of WORKFLOW_KINDS.filter((kind) => WORKFLOW_VERSIONS[kind])) {
    for (const { id, part_of, workflow_version } of await listLive(store, kind))
      if (workflow_version !== WORKFLOW_VERSIONS[kind]) outdated.add((kind === 'command' && part_of) || id);
  }
  return outdated;
}
