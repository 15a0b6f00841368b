/** The verbs that work on every kind of execution. */
import { OncelyError } from '../contracts/errors.ts';
import { type Execution, hasEnded, type Kind, type State } from '../contracts/execution.ts';
import { listExecutions, readExecution, type StoredExecution } from '../store/executions.ts';
import type { Backend } from './backend.ts';
import type { KindHandler, LogChunk, LogOptions } from './kind.ts';
import { type AnyExecution, KINDS } from './kinds.ts';
import { callOffUnstarted, cancelWorkflow, reconcile, wakeForLiveWork } from './lifecycle.ts';
import { type StartOptions, type WaitOptions, waitFor } from './wait.ts';

export interface ListOptions {
  kind?: Kind;
  state?: State;
  /** Default: all. */
  limit?: number;
}

export interface ExecutionVerbs {
  /** Executions of every kind, with those that need a person first. */
  list(options?: ListOptions): Promise<Execution[]>;
  show(id: string): Promise<AnyExecution>;
  /** Returns once the execution has ended or needs a decision. */
  wait(id: string, options?: WaitOptions): Promise<AnyExecution>;
  /** Does again, on purpose, only what failed or is unconfirmed. */
  retry(id: string, options?: Omit<StartOptions, 'id'>): Promise<AnyExecution>;
  /** Stops it and returns how it ended, which is not `cancelled` if it finished first. */
  cancel(id: string): Promise<AnyExecution>;
  /** A run's audit log, or a command's output. */
  log(id: string, options?: LogOptions): AsyncIterable<LogChunk>;
}

export function executionVerbs(backend: Backend): ExecutionVerbs {
  const load = async (id: string): Promise<[StoredExecution, KindHandler]> => {
    await reconcile(backend, id);
    const stored = await readExecution(await backend.store(), id);
    return [stored, KINDS[stored.execution.kind]];
  };
  const present = async (id: string): Promise<AnyExecution> => {
    const stored = await readExecution(await backend.store(), id);
    const handler = KINDS[stored.execution.kind];
    return ((await handler.present?.(backend, stored)) ?? {
      ...stored.execution,
      ...stored.details,
    }) as AnyExecution;
  };

  return {
    async list(options = {}) {
      await wakeForLiveWork(backend);
      return listExecutions(await backend.store(), options);
    },

    async show(id) {
      await reconcile(backend, id);
      return present(id);
    },

    async wait(id, options) {
      const [, { answered }] = await load(id);
      for (;;) {
        const seen = await waitFor(backend, id, options);
        if (seen.state !== 'waiting' || !(await answered?.(backend, seen))) return present(id);
        await waitFor(backend, id, options, ({ updatedAt }) => updatedAt !== seen.updatedAt);
      }
    },

    async retry(id, options = {}) {
      const [stored, { retry }] = await load(id);
      if (!retry) throw new OncelyError('wrong_state', `A ${stored.execution.kind} has nothing to retry.`);
      await retry(backend, stored);
      if (!options.detach) await waitFor(backend, id, options, ({ state }) => state !== 'running');
      return present(id);
    },

    async cancel(id) {
      await callOffUnstarted(backend, id);
      const [stored, { cancel }] = await load(id);
      if (hasEnded(stored.execution.state)) return present(id);
      if (cancel) await cancel(backend, stored);
      else {
        await cancelWorkflow(backend, id);
        await waitFor(backend, id, {}, ({ state }) => hasEnded(state));
      }
      return present(id);
    },

    async *log(id, options = {}) {
      const [stored, { log }] = await load(id);
      if (!log)
        throw new OncelyError(
          'wrong_state',
          `A ${stored.execution.kind} keeps no log. See it with: oncely show ${id}`,
        );
      yield* log(backend, stored, options);
    },
  };
}
