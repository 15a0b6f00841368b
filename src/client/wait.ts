/** Waiting for an execution, whatever its kind. */
import { setTimeout as sleep } from 'node:timers/promises';
import { OncelyError } from '../contracts/errors.ts';
import { type Execution, hasEnded } from '../contracts/execution.ts';
import { pollCloseOverHttp } from '../engine/http-shortcut.ts';
import type { TemporalService } from '../engine/service.ts';
import { listExecutions } from '../store/executions.ts';
import type { Backend } from './backend.ts';
import { reconcile } from './lifecycle.ts';

export interface WaitOptions {
  /** Called whenever the state or the progress changes. */
  onProgress?: (execution: Execution) => void;
  /** Ends the wait, not the execution. */
  signal?: AbortSignal;
}

export interface StartOptions extends WaitOptions {
  /** The same ID with the same request returns the first execution, and with another request is an error. Default: a new one. */
  id?: string;
  /** Returns once the execution has begun. Default: waits until it ends or needs a decision. */
  detach?: boolean;
}

const LOOK_MS = 100;
/** A wait that has lasted this long looks at the store less often. The end still wakes it at once. */
const BRIEF_MS = 2000;
const LOOK_LATER_MS = 400;
const CHECK_ENGINE_MS = 1000;

const isSettled = ({ state }: Execution): boolean => state === 'waiting' || hasEnded(state);

/** Waits until `until` holds, across restarts of the engine. By default: until it ends or needs a decision. */
export async function waitFor(
  backend: Backend,
  id: string,
  { onProgress, signal }: WaitOptions = {},
  until: (execution: Execution) => boolean = isSettled,
): Promise<Execution> {
  const store = await backend.store();
  const over = new AbortController();
  let closed: Promise<true> | undefined;
  const began = Date.now();
  let [seen, checked] = ['', began];
  try {
    for (;;) {
      signal?.throwIfAborted();
      const [execution] = await listExecutions(store, { id });
      if (!execution) throw new OncelyError('not_found', `No execution has the ID ${id}.`);
      if (until(execution)) return execution;
      if (seen !== execution.state + execution.progress) onProgress?.(execution);
      seen = execution.state + execution.progress;

      if (!closed || Date.now() - checked > CHECK_ENGINE_MS) {
        const service = await backend.engine(true);
        checked = Date.now();
        closed ??= wakeAtClose(backend, service, id, over.signal);
      }
      const pause = Date.now() - began < BRIEF_MS ? LOOK_MS : LOOK_LATER_MS;
      if (await Promise.race([closed, sleep(pause, false, { signal: over.signal }).catch(() => false)])) {
        closed = undefined;
        const [now] = await listExecutions(store, { id });
        if (now && until(now)) return now;
        await backend.engine(true);
        await reconcile(backend, id);
        await sleep(LOOK_MS);
      }
    }
  } finally {
    over.abort();
  }
}

/** Only a wake-up call: whatever the result or the error, the store has the answer. */
async function wakeAtClose(
  backend: Backend,
  service: TemporalService,
  id: string,
  signal: AbortSignal,
): Promise<true> {
  if ((await pollCloseOverHttp(service, id, signal)) || signal.aborted) return true;
  const client = await backend.client(service);
  await client.withAbortSignal(signal, () => client.workflow.getHandle(id).result()).catch(() => {});
  return true;
}
