/** The verbs that work on every kind of execution. */

import { parseDuration } from '../contracts/duration.ts';
import { badInput, OncelyError } from '../contracts/errors.ts';
import { type Execution, hasEnded, type Kind, type State } from '../contracts/execution.ts';
import { pickCorrections } from '../contracts/issue-run.ts';
import type {
  Answer,
  ConfirmOptions,
  LogChunk,
  LogOptions,
  StartOptions,
  WaitOptions,
} from '../contracts/options.ts';
import type { Reminder } from '../contracts/reminder.ts';
import type { Watch } from '../contracts/watch.ts';
import type { Work } from '../contracts/work.ts';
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
import { listedOfWork } from './work.ts';

export interface ListOptions {
  kind?: Kind;
  state?: State;
  /** Only what has changed since then: a duration such as `12h`, or an ISO date or time. */
  since?: string;
  /** False gives a work one row, without its steps, plans and reminders. Default: true. */
  parts?: boolean;
  /** Default: all. */
  limit?: number;
}

/** A work's row also has its tracker and its pull request. */
export type Listed = Execution & Partial<Pick<Work, 'target' | 'pullRequest'>>;

export interface RetryOptions extends Omit<StartOptions, 'id'> {
  /** For a work: words for its agent. */
  hint?: string;
}

export interface ExecutionVerbs {
  /** Executions of every kind, with those that need a person first. */
  list(options?: ListOptions): Promise<Listed[]>;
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
  retry(id: string, options?: RetryOptions): Promise<AnyExecution>;
  /** Holds a reminder back, or lets a watch start no more works. For a watch's type, write `pause<Watch>(id)`. */
  pause<Paused extends Reminder | Watch = Reminder>(id: string): Promise<Paused>;
  /**
   * A one-off reminder whose time has passed comes at once, and a recurring one goes on at its next time. A watch
   * forgets its failures in a row, and takes the caller's tokens.
   */
  resume<Resumed extends Reminder | Watch = Reminder>(id: string): Promise<Resumed>;
  /** Settles a doubt the other way: what is unconfirmed did happen, and is not sent again. */
  confirm(id: string, options?: ConfirmOptions): Promise<AnyExecution>;
  /** Takes a failure or a doubt off the top of `list`. Its state stays, and it can still be retried. */
  dismiss(id: string): Promise<AnyExecution>;
  /** Stops it and returns how it ended, which is not `cancelled` if it finished first. */
  cancel(id: string): Promise<AnyExecution>;
  /** A run's audit log, a command's output, or a work's story with the output of its steps. */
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

  /** An answer takes a moment to reach the workflow, and until then the execution shows as waiting for it. */
  async function wait(id: string, options?: WaitOptions, until?: () => boolean): Promise<AnyExecution> {
    const [, { question }] = await load(id);
    // Only the user's own program can take it further.
    if (isEffectId(id)) return present(id);
    for (;;) {
      const seen = await waitFor(backend, id, options, until);
      if (seen.state !== 'waiting' || !(await question?.isAnswered?.(backend, seen))) return present(id);
      await waitFor(backend, id, options, ({ updatedAt }) => updatedAt !== seen.updatedAt);
    }
  }

  async function pauseOrResume<Shown>(id: string, paused: boolean): Promise<Shown> {
    const [stored, { setPaused }] = await load(id);
    if (!setPaused)
      throw new OncelyError('wrong_state', `${id} is a ${stored.execution.kind}, not a reminder or a watch.`);
    await setPaused(backend, stored, paused);
    return present(id) as Promise<Shown>;
  }

  return {
    wait: (id, options) => wait(id, options),
    pause: (id) => pauseOrResume(id, true),
    resume: (id) => pauseOrResume(id, false),

    async list({ since, ...filter } = {}) {
      const from = since === undefined ? undefined : timeOf(since);
      await wakeForLiveWork(backend);
      const store = await backend.store();
      await reportDoubts(store);
      const rows: Listed[] = await listExecutions(store, { ...filter, since: from });
      for (const row of rows) if (row.kind === 'work') Object.assign(row, await listedOfWork(store, row.id));
      return rows;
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
      const corrections = pickCorrections(answer);
      if (corrections && stored.execution.kind !== 'issueRun')
        throw new OncelyError('bad_input', `${id} has plans, and no split to correct.`);
      const given = approve || reject || (decisions ?? plan ?? revise ?? corrections) !== undefined;
      if (given) await question.answer(backend, stored, answer);
      if (!answer.detach) return given || question.isComing?.(stored) ? wait(id, answer) : present(id);
      return given ? wait(id, answer, () => true) : present(id);
    },

    async retry(id, options = {}) {
      const [stored, { retry }] = await load(id);
      if (!retry) throw new OncelyError('wrong_state', `A ${stored.execution.kind} has nothing to retry.`);
      if (options.hint !== undefined && stored.execution.kind !== 'work')
        throw badInput(`Only a work takes a hint, and ${id} is a ${stored.execution.kind}.`);
      await retry(backend, stored, options.hint);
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

function timeOf(since: string): number {
  if (!/^\s*\d{4}-/.test(since)) return Date.now() - parseDuration(since, '--since');
  // A date alone would be read as midnight in UTC.
  const time = Date.parse(since.trim().replace(/^(\d{4}-\d\d-\d\d)$/, '$1T00:00'));
  if (Number.isNaN(time))
    throw badInput(`--since: "${since}" is no date. Give one such as 2026-03-01, or a duration such as 12h.`);
  return time;
}
