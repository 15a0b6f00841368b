import { hasEnded, type Kind, type Status } from '../contracts/execution.ts';
import { forgetSecrets, hasSecrets, listExecutionsWithSecrets } from '../home/secrets.ts';
import { findExecution, readExecution, type StoredExecution } from '../store/executions.ts';
import { reportToInbox } from '../store/inbox.ts';
import { type Reporter, saveStatus, silenceRun } from '../store/statuses.ts';
import type { Store } from '../store/store.ts';

/** What a kind has to do at its end, beyond what all kinds do. Each step may be repeated. */
interface CleanUp {
  /** Only if the workflow is gone, and outside any transaction: what must be done before its end is recorded. */
  prepare?(store: Store, stored: StoredExecution): Promise<void>;
  /** Only if the workflow is gone: writes what it would have written last. It may know a truer status. */
  abandon?(store: Store, stored: StoredExecution, status: Status): Promise<Status | undefined>;
  /** Lets go of what no retry will need. */
  free?(store: Store, stored: StoredExecution): Promise<void>;
}

const CLEAN_UPS: Partial<Record<Kind, () => Promise<CleanUp>>> = {
  command: () => import('../processes/clean-up.ts'),
  issueRun: () => import('../filing/writing/end-run.ts'),
  watch: () => import('../watch/clean-up.ts'),
  work: () => import('../work/clean-up.ts'),
};

/** Every execution ends here. Its files and slot are freed with the end, so a stale report frees nothing of a retry. */
function recordEnd(store: Store, id: string, status: Status, from?: Reporter): Promise<void> {
  return saveStatus(store, id, status, from, async () => {
    const stored = await readExecution(store, id);
    await (await CLEAN_UPS[stored.execution.kind]?.())?.free?.(store, stored);
  });
}

/**
 * It comes after the end's transaction, since a rollback would not bring the secrets back. It needs one of its own,
 * since a client writes secrets inside the transaction that stores or reopens their execution.
 */
async function forgetIfEnded(store: Store, id: string): Promise<void> {
  if (!hasSecrets(store.home, id)) return;
  await store.atomically(async () => {
    if (hasEnded((await findExecution(store, id))?.execution.state ?? 'done'))
      await forgetSecrets(store.home, id);
  });
}

export async function endExecution(store: Store, id: string, status: Status, from?: Reporter): Promise<void> {
  await recordEnd(store, id, status, from);
  await forgetIfEnded(store, id);
}

/** Ends an execution that has no workflow to do it, unless it has changed since it was `seen`. */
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
    // Nobody may be waiting for it. A step's work speaks for the step.
    if (end.error && !partOf)
      await reportToInbox(store, id, `abandoned:${now.round}`, `"${summary}" failed. ${end.error.message}`);
  });
  await forgetIfEnded(store, id);
}

/** Deletes the secrets of what another machine's worker ended, and of what a client that died never stored. */
export async function sweepSecrets(store: Store, knownLive: Set<string> = new Set()): Promise<void> {
  for (const id of await listExecutionsWithSecrets(store.home))
    if (!knownLive.has(id)) await forgetIfEnded(store, id);
}
