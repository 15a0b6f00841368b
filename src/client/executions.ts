/** The verbs that work on every kind of execution. */

import { OncelyError } from '../contracts/errors.ts';
import { type Execution, hasEnded, type Kind, type State } from '../contracts/execution.ts';
import { correctionsIn } from '../contracts/issue-run.ts';
import type {
  Answer,
  ConfirmOptions,
  LogChunk,
  LogOptions,
  StartOptions,
  WaitOptions,
} from '../contracts/options.ts';
import { isEffectId, reportDoubts } from '../effects/doubts.ts';
import { abandonExecution } from '../executions/end.ts';
import {
  dismissExecution,
  listExecutions,
  readExecution,
  type StoredExecution,
} from '../store/executions.ts';
import type { Backend } from './backend.ts';
import type { KindHandler } from './kind.ts';
import { type AnyExecution, KINDS } from './kinds.ts';
import { cancelWorkflow, readChecked, wakeForLiveWork } from './lifecycle.ts';
import { waitFor } from './wait.ts';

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
  /**
   * Answers a run's findings, or the plans of a work or a session, and returns as `wait` does.
   *
   *     await oncely.answer(run.id, { decisions: [{ finding: 2, action: 'skip' }] });
   *     await oncely.answer(work.id, { plan: 2, comment: 'Keep the API' });
   */
  answer(id: string, answer?: Answer): Promise<AnyExecution>;
  /** Does again, on purpose, only what failed or is unconfirmed. */
  retry(id: string, options?: Omit<StartOptions, 'id'>): Promise<AnyExecution>;
  /** Settles a doubt the other way: what is unconfirmed did happen, and is not sent again. */
  confirm(id: string, options?: ConfirmOptions): Promise<AnyExecution>;
  /** Takes a failure or a doubt off the top of `list`. Its state stays, and it can still be retried. */
  dismiss(id: string): Promise<AnyExecution>;
  /** Stops it and returns how it ended, which is not `cancelled` if it finished first. */
  cancel(id: string): Promise<AnyExecution>;
  /** A run's audit log, or a command's output. */
  log(id: string, options?: LogOptions): AsyncIterable<LogChunk>;
}

export function executionVerbs(backend: Backend): ExecutionVerbs {
  const load = async (id: string): Promise<[StoredExecution, KindHandler]> => {
    if (isEffectId(id)) await reportDoubts(await backend.store());
    const stored = await readChecked(backend, id);
    return [stored, KINDS[stored.execution.kind]];
  };
  const present = async (id: string): Promise<AnyExecution> => {
    const stored = await readExecution(await backend.store(), id);
    return KINDS[stored.execution.kind].present(backend, stored);
  };

  async function wait(id: string, options?: WaitOptions): Promise<AnyExecution> {
    const [, { question }] = await load(id);
    // Only the user's own program can take it further.
    if (isEffectId(id)) return present(id);
    for (;;) {
      const seen = await waitFor(backend, id, options);
      if (seen.state !== 'waiting' || !(await question?.isAnswered?.(backend, seen))) return present(id);
      await waitFor(backend, id, options, ({ updatedAt }) => updatedAt !== seen.updatedAt);
    }
  }

  return {
    wait,

    async list(options = {}) {
      await wakeForLiveWork(backend);
      await reportDoubts(await backend.store());
      return listExecutions(await backend.store(), options);
    },

    async show(id) {
      await load(id);
      return present(id);
    },

    async answer(id, answer = {}) {
      const [stored, { question }] = await load(id);
      if (!question)
        throw new OncelyError('wrong_state', `${id} is a ${stored.execution.kind}, which has no review.`);
      const { approve, reject, decisions, plan, revise } = answer;
      const corrections = correctionsIn(answer);
      if (corrections && stored.execution.kind !== 'issueRun')
        throw new OncelyError('bad_input', `${id} has plans, and no split to correct.`);
      const given = approve || reject || (decisions ?? plan ?? revise ?? corrections) !== undefined;
      if (given) await question.answer(backend, stored, answer);
      return (given || question.isComing?.(stored)) && !answer.detach ? wait(id, answer) : present(id);
    },

    async retry(id, options = {}) {
      const [stored, { retry }] = await load(id);
      if (!retry) throw new OncelyError('wrong_state', `A ${stored.execution.kind} has nothing to retry.`);
      await retry(backend, stored);
      if (!options.detach) await waitFor(backend, id, options, ({ state }) => state !== 'running');
      return present(id);
    },

    async confirm(id, options = {}) {
      const [stored, { confirm }] = await load(id);
      if (!confirm) {
        const advice = `To take a failure off the top of the list: oncely dismiss ${id}`;
        throw new OncelyError('wrong_state', `A ${stored.execution.kind} has nothing to confirm. ${advice}`);
      }
      await confirm(backend, stored, options);
      return present(id);
    },

    async dismiss(id) {
      const [{ execution }] = await load(id);
      if (await dismissExecution(await backend.store(), id)) return present(id);
      throw new OncelyError('wrong_state', `${id} is ${execution.state}, so it has no failure to dismiss.`);
    },

    async cancel(id) {
      const store = await backend.store();
      const seen = await readExecution(store, id);
      // Its client died before it began, and it is not started only to be cancelled.
      if (!seen.started && !(await backend.workflows().describe(id)))
        await abandonExecution(store, seen, { state: 'cancelled', progress: 'cancelled before it started' });
      const [stored, { cancel }] = await load(id);
      if (hasEnded(stored.execution.state)) return present(id);
      await (cancel ? cancel(backend, stored) : cancelWorkflow(backend, id));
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
