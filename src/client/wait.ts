/**
 * Waits for an execution (oncely's record of one request) to reach a state. "The engine" below means the Temporal
 * server and the worker.
 */

import { setTimeout as sleep } from 'node:timers/promises';
import { OncelyError } from '../contracts/errors.ts';
import { type Execution, hasEnded } from '../contracts/execution.ts';
import type { WaitOptions } from '../contracts/options.ts';
import { reconcile } from '../executions/reconcile.ts';
import { listExecutions } from '../store/executions.ts';
import type { Backend } from './backend.ts';

const POLL_MS = 100;
/** After this long, the database is polled less often. The end of the workflow still wakes the wait at once. */
const BRIEF_MS = 2000;
const SLOW_POLL_MS = 400;
const CHECK_ENGINE_MS = 1000;

const isSettled = ({ state }: Execution): boolean => state === 'waiting' || hasEnded(state);

/**
 * Waits until the execution passes the test `until`, even across restarts of the engine. By default it waits until the
 * execution ends or needs a decision.
 */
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
        // Temporal's long poll only wakes this loop early. The result is always read from the database.
        closed ??= workflows.wait(id, over.signal).then(() => true);
      }
      const pause = Date.now() - began < BRIEF_MS ? POLL_MS : SLOW_POLL_MS;
      if (await Promise.race([closed, sleep(pause, false, { signal: over.signal }).catch(() => false)])) {
        closed = undefined;
        const [now] = await listExecutions(store, { id });
        if (now && until(now)) return now;
        await reconcile(store, workflows, id);
        await sleep(POLL_MS);
      }
    }
  } finally {
    over.abort();
  }
}

/**
 * Calls the function `read` every `everyMs` and yields the results, until the execution has ended. In the final call,
 * `read` is told that it is the last. If the engine crashes meanwhile, the engine is restarted.
 */
export async function* followUntilEnd<T>(
  backend: Backend,
  id: string,
  options: WaitOptions,
  everyMs: number,
  read: (isLast: boolean) => AsyncIterable<T>,
): AsyncIterable<T> {
  const left = new AbortController();
  const signal = AbortSignal.any([left.signal, options.signal ?? left.signal]);
  const ended = waitFor(backend, id, { ...options, signal }, ({ state }) => hasEnded(state));
  const over = ended.catch(() => {}).then(() => true);
  try {
    do yield* read(false);
    while (!(await Promise.race([over, sleep(everyMs, false)])));
    yield* read(true);
    await ended;
  } finally {
    left.abort();
  }
}
