/** How the SDK's verbs start, restart, update and check an execution's workflow. */

import { randomUUID } from 'node:crypto';
import { OncelyError } from '../contracts/errors.ts';
import { hasEnded } from '../contracts/execution.ts';
import type { StartOptions } from '../contracts/options.ts';
import { ignoring } from '../engine/workflows.ts';
import { reconcile } from '../executions/reconcile.ts';
import { startWorkflow } from '../executions/start.ts';
import { listExecutions, readExecution, reopenExecution, type StoredExecution } from '../store/executions.ts';
import type { Backend } from './backend.ts';
import { waitFor } from './wait.ts';

const CANCEL_AGAIN_MS = 5000;

/** Starts a stored execution unless it was started. Without `detach`, waits until it ends or needs a decision. */
export async function launch(backend: Backend, id: string, options: StartOptions): Promise<StoredExecution> {
  const store = await backend.store();
  const stored = await readExecution(store, id);
  if (!stored.started) await startWorkflow(store, backend.workflows(), stored);
  if (!options.detach) await waitFor(backend, id, options);
  return readExecution(store, id);
}

/**
 * Runs an ended execution's workflow again, unless another caller did so after it was `seen`. `prepare` joins the
 * transaction that reopens it, and gets the execution as it is then.
 */
export async function relaunch(
  backend: Backend,
  seen: StoredExecution,
  prepare?: (now: StoredExecution) => Promise<void>,
): Promise<void> {
  const store = await backend.store();
  const { round } = seen;
  const { id } = seen.execution;
  // A workflow reports its end just before it closes, and a start would join it.
  const workflows = backend.workflows();
  while ((await workflows.describe(id)) === 'RUNNING' && (await readExecution(store, id)).round === round)
    await workflows.wait(id, AbortSignal.timeout(1000));
  await store.atomically(async () => {
    const stored = await readExecution(store, id);
    if (stored.round !== round || !hasEnded(stored.execution.state)) return;
    await prepare?.(stored);
    await reopenExecution(store, stored);
  });
  await launch(backend, id, { detach: true });
}

/**
 * Returns false if the execution ended without taking the update. An update that is lost with Temporal's database
 * may have reached the store, so it is not sent again.
 */
export async function updateWorkflow(
  backend: Backend,
  id: string,
  update: string,
  argument?: string,
): Promise<boolean> {
  const updateId = randomUUID();
  const taken = await backend.temporal((client) =>
    client.workflow
      .getHandle(id)
      .executeUpdate<void, [unknown]>(update, { updateId, args: [argument] })
      .then(() => true, ignoring('WorkflowNotFoundError')),
  );
  if (taken) return true;
  if (hasEnded((await readChecked(backend, id)).execution.state)) return false;
  throw new OncelyError(
    'engine',
    `The workflow of ${id} was lost before it confirmed this request, and has been started anew. If the request had no effect, make it again. See: oncely show ${id}`,
  );
}

/** Returns once the execution has ended. It asks again and again, since a request is lost with Temporal's database. */
export async function cancelWorkflow(backend: Backend, id: string): Promise<void> {
  for (let [ended, waiting] = [false, false]; !ended; waiting = true) {
    await backend.temporal(
      (client) => client.workflow.getHandle(id).cancel().catch(ignoring('WorkflowNotFoundError')),
      waiting,
    );
    const again = Date.now() + CANCEL_AGAIN_MS;
    const seen = await waitFor(backend, id, {}, ({ state }) => hasEnded(state) || Date.now() > again);
    ended = hasEnded(seen.state);
  }
}

/** Reads an execution after checking it against Temporal, which the worker does only every few seconds. */
export async function readChecked(backend: Backend, id: string): Promise<StoredExecution> {
  const store = await backend.store();
  await reconcile(store, backend.workflows(), id);
  return readExecution(store, id);
}

/** For verbs that only read the store: work that a reboot interrupted goes on with the next command. */
export async function wakeForLiveWork(backend: Backend): Promise<void> {
  const live = await listExecutions(await backend.store(), { live: true, limit: 1 });
  if (live.length > 0) await backend.engine();
}
