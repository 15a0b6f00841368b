/**
 * Records the end of an execution, and cleans up after it. An execution is the database record of one request, such as
 * a command or a reminder. A Temporal workflow with the same ID carries it out.
 */

import { existsSync } from 'node:fs';
import { hasEnded, type Kind, type Status } from '../contracts/execution.ts';
import { forgetSecrets, hasSecrets, listExecutionsWithSecrets } from '../home/secrets.ts';
import { removeTree } from '../processes/remove-tree.ts';
import { sandboxFolder } from '../processes/sandbox/request.ts';
import { findExecution, readExecution, type StoredExecution } from '../store/executions.ts';
import { reportToInbox } from '../store/inbox.ts';
import { type Reporter, saveStatus, silenceRun } from '../store/statuses.ts';
import type { Store } from '../store/store.ts';

/** The extra steps that one kind of execution takes when it ends. Each step must be safe to repeat. */
interface CleanUp {
  /** Runs first, outside any transaction, when an execution is ended because its workflow was terminated or lost. */
  prepare?(store: Store, stored: StoredExecution): Promise<void>;
  /**
   * Called when a workflow was terminated or lost. It writes the final records in the workflow's place, and may return
   * a more accurate final status.
   */
  abandon?(store: Store, stored: StoredExecution, status: Status): Promise<Status | undefined>;
  /** Frees the resources that a retry will not need. It runs whenever the execution ends, however it ended. */
  free?(store: Store, stored: StoredExecution): Promise<void>;
}

const CLEAN_UPS: Partial<Record<Kind, () => Promise<CleanUp>>> = {
  command: () => import('../processes/clean-up.ts'),
  issueRun: () => import('../filing/writing/end-run.ts'),
  watch: () => import('../watch/clean-up.ts'),
  work: () => import('../work/clean-up.ts'),
};

/**
 * Saves an execution's final status. The same transaction frees what the execution holds, such as its files and its
 * permit to run programs. If a newer status is already saved, for example by a retry, nothing is saved or freed.
 */
function recordEnd(store: Store, id: string, status: Status, from?: Reporter): Promise<void> {
  return saveStatus(store, id, status, from, async () => {
    const stored = await readExecution(store, id);
    await (await CLEAN_UPS[stored.execution.kind]?.())?.free?.(store, stored);
  });
}

/**
 * Deletes the file with an ended execution's tokens. Call it only after the final status is committed, because a
 * rollback could not bring the file back. The transaction here serves as a lock: `oncely retry` writes a new file
 * inside a transaction too, so the two cannot overlap.
 */
async function forgetIfEnded(store: Store, id: string): Promise<void> {
  if (!hasSecrets(store.home, id)) return;
  await store.atomically(async () => {
    if (hasEnded((await findExecution(store, id))?.execution.state ?? 'done'))
      await forgetSecrets(store.home, id);
  });
}

/** Deletes the caches and conversations in an ended execution's sandboxes. A failed one keeps them for its retry. */
async function removeSandboxes(store: Store, id: string): Promise<void> {
  const folder = sandboxFolder(store.home, id);
  if (!existsSync(folder)) return;
  const { state } = (await readExecution(store, id)).execution;
  if (hasEnded(state) && state !== 'failed') await removeTree(folder).catch(() => {});
}

export async function endExecution(store: Store, id: string, status: Status, from?: Reporter): Promise<void> {
  await recordEnd(store, id, status, from);
  await forgetIfEnded(store, id);
  await removeSandboxes(store, id);
}

/**
 * Ends an execution whose workflow was terminated or lost. `seen` is the record as the caller last read it. If the
 * record has changed since then, the execution is not ended.
 */
export async function abandonExecution(store: Store, seen: StoredExecution, status: Status): Promise<void> {
  const { id, kind, updatedAt, summary, partOf } = seen.execution;
  const cleanUp = await CLEAN_UPS[kind]?.();
  await cleanUp?.prepare?.(store, seen);
  await store.atomically(async () => {
    const now = await findExecution(store, id);
    if (now?.execution.updatedAt !== updatedAt || hasEnded(now.execution.state)) return;
    const end = (await cleanUp?.abandon?.(store, now, status)) ?? status;
    await recordEnd(store, id, end);
    await silenceRun(store, id);
    // The failure is reported in the user's inbox, since it may be that nobody is waiting for the result. A command
    // that `oncely work` started is not reported, because that job reports its own failure.
    if (end.error && !partOf)
      await reportToInbox(store, id, `abandoned:${now.round}`, `"${summary}" failed. ${end.error.message}`);
  });
  await forgetIfEnded(store, id);
}

/**
 * Deletes secrets files that were left behind. That happens when a worker on another machine ends the execution, or
 * when a client dies just after writing the file.
 */
export async function sweepSecrets(store: Store, knownLive: Set<string> = new Set()): Promise<void> {
  for (const id of await listExecutionsWithSecrets(store.home))
    if (!knownLive.has(id)) await forgetIfEnded(store, id);
}
