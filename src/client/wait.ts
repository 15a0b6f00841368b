/** Waiting for an execution, whatever its kind. */

import { setTimeout as sleep } from 'node:timers/promises';
import { OncelyError } from '../contracts/errors.ts';
import { type Execution, hasEnded } from '../contracts/execution.ts';
import type { WaitOptions } from '../contracts/options.ts';
import { reconcile } from '../executions/reconcile.ts';
import { listExecutions } from '../store/executions.ts';
import type { Backend } from './backend.ts';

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
  const workflows = backend.workflows(true);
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
        await backend.engine(true);
        checked = Date.now();
        // Only a wake-up call: the store has the answer.
        closed ??= workflows.wait(id, over.signal).then(() => true);
      }
      const pause = Date.now() - began < BRIEF_MS ? LOOK_MS : LOOK_LATER_MS;
      if (await Promise.race([closed, sleep(pause, false, { signal: over.signal }).catch(() => false)])) {
        closed = undefined;
        const [now] = await listExecutions(store, { id });
        if (now && until(now)) return now;
        await reconcile(store, workflows, id);
        await sleep(LOOK_MS);
      }
    }
  } finally {
    over.abort();
  }
}
