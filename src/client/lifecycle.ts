import { hasEnded } from '../contracts/execution.ts';
import { literal } from '../contracts/text.ts';
import { runsOverHttp, type Start, startOverHttp } from '../engine/http-shortcut.ts';
import { forgetSecrets } from '../home/secrets.ts';
import {
  listExecutions,
  markStarted,
  readExecution,
  reopenExecution,
  saveStatus,
} from '../store/executions.ts';
import type { Backend } from './backend.ts';

const isNamed = (error: unknown, name: string): boolean => error instanceof Error && error.name === name;

/** Starts the workflow of an execution that `addExecution` stored, unless it was started. */
export async function launch(backend: Backend, id: string): Promise<void> {
  const stored = await readExecution(await backend.store(), id);
  if (!stored.started) await start(backend, id);
}

async function start(backend: Backend, id: string): Promise<void> {
  const store = await backend.store();
  const { execution, input, round } = await readExecution(store, id);
  const options: Start = {
    workflowId: id,
    args: [input],
    staticSummary: literal(execution.summary),
    workflowIdConflictPolicy: 'USE_EXISTING',
    workflowIdReusePolicy: round > 0 ? 'ALLOW_DUPLICATE' : 'REJECT_DUPLICATE',
  };
  if (!(await startOverHttp(await backend.engine(), execution.kind, options))) {
    await backend.temporal(async (client, { taskQueue }) => {
      try {
        await client.workflow.start(execution.kind, { ...options, taskQueue });
      } catch (error) {
        if (!isNamed(error, 'WorkflowExecutionAlreadyStartedError')) throw error;
      }
    });
  }
  await markStarted(store, id);
}

/** Runs an ended execution's workflow again, with `input`. `prepare` joins the transaction that reopens it. */
export async function relaunch(
  backend: Backend,
  id: string,
  input: unknown,
  prepare?: () => Promise<void>,
): Promise<void> {
  const store = await backend.store();
  const { round } = await readExecution(store, id);
  // A workflow reports its end just before it closes, and a start would join it.
  await backend.temporal((client) =>
    client.workflow
      .getHandle(id)
      .result()
      .catch(() => {}),
  );
  await store.atomically(async () => {
    const stored = await readExecution(store, id);
    if (stored.round !== round || !hasEnded(stored.execution.state)) return;
    await prepare?.();
    await reopenExecution(store, stored, input);
  });
  await launch(backend, id);
}

/**
 * Mends the two ways in which the store and Temporal can disagree: a workflow that is missing, because its
 * client died or the server's database was replaced, and one that was terminated before it could report.
 */
export async function reconcile(backend: Backend, id: string): Promise<void> {
  const store = await backend.store();
  const { execution, started } = await readExecution(store, id);
  if (hasEnded(execution.state)) return;
  const status = await workflowStatus(backend, id);
  if (!started || !status) return start(backend, id);
  if (status === 'RUNNING' || status === 'CONTINUED_AS_NEW') return;
  await store.atomically(async () => {
    const now = await readExecution(store, id);
    if (hasEnded(now.execution.state) || !now.started || now.execution.updatedAt !== execution.updatedAt)
      return;
    const message = `Its workflow ended as ${status.toLowerCase()} without a result. Go on with: oncely retry ${id}`;
    const end =
      status === 'CANCELLED'
        ? { state: 'cancelled' as const }
        : { state: 'failed' as const, error: { code: 'engine' as const, message } };
    await saveStatus(store, id, { ...end, progress: execution.progress });
  });
}

async function workflowStatus(backend: Backend, id: string): Promise<string | undefined> {
  if (await runsOverHttp(await backend.engine(), id)) return 'RUNNING';
  return backend.temporal(async (client) => {
    try {
      return (await client.workflow.getHandle(id).describe()).status.name;
    } catch (error) {
      if (!isNamed(error, 'WorkflowNotFoundError')) throw error;
    }
  });
}

/** Ends an execution whose client died before it began, which `reconcile` would start only to cancel it. */
export async function callOffUnstarted(backend: Backend, id: string): Promise<void> {
  const store = await backend.store();
  if ((await readExecution(store, id)).started || (await workflowStatus(backend, id))) return;
  await store.atomically(async () => {
    if ((await readExecution(store, id)).started) return;
    await saveStatus(store, id, { state: 'cancelled', progress: 'cancelled before it started' });
    await forgetSecrets(backend.home, id);
  });
}

/** Asks Temporal to cancel the workflow. */
export async function cancelWorkflow(backend: Backend, id: string): Promise<void> {
  await backend.temporal(async (client) => {
    try {
      await client.workflow.getHandle(id).cancel();
    } catch (error) {
      if (!isNamed(error, 'WorkflowNotFoundError')) throw error;
    }
  });
}

/** For verbs that only read the store: work that a reboot interrupted goes on with the next command. */
export async function wakeForLiveWork(backend: Backend): Promise<void> {
  const live = await listExecutions(await backend.store(), { live: true, limit: 1 });
  if (live.length > 0) await backend.engine();
}
