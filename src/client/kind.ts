import { wrongState } from '../contracts/errors.ts';
import type { Execution } from '../contracts/execution.ts';
import type { Answer, ConfirmOptions, LogChunk, LogOptions } from '../contracts/options.ts';
import { isOnThisHost } from '../home/home.ts';
import type { StoredExecution } from '../store/executions.ts';
import type { Backend } from './backend.ts';

/**
 * What one kind of execution, such as a reminder or a command, adds to the SDK. It supplies methods of its own, and
 * its implementation of shared methods such as `retry` and `cancel`.
 */
export interface KindHandler<Shown extends Execution = Execution, Verbs = object> {
  verbs(backend: Backend): Verbs;
  present(backend: Backend, stored: StoredExecution): Promise<Shown>;
  /** This is present only for kinds that can wait for the user's decision. */
  question?: {
    /**
     * Returns true if the execution has not asked its question yet but is going to. A caller should then wait for the
     * question.
     */
    isComing?(stored: StoredExecution): boolean;
    /** Records the answer, and returns without waiting for the workflow to act on it. */
    answer(backend: Backend, stored: StoredExecution, answer: Answer): Promise<void>;
    /**
     * Returns true if the question has been answered, although the execution still shows as `waiting`. That happens
     * until the workflow has seen the answer.
     */
    isAnswered?(backend: Backend, execution: Execution): Promise<boolean>;
  };
  /**
   * Records that a side effect with an unknown outcome did happen. Only kinds that can end as `unconfirmed` have this.
   */
  confirm?(backend: Backend, stored: StoredExecution, options: ConfirmOptions): Promise<void>;
  /** Pauses or resumes the execution. Only kinds that can be paused have this. */
  setPaused?(backend: Backend, stored: StoredExecution, paused: boolean): Promise<void>;
  /** Starts a retry without waiting for it. It throws `wrong_state` if there is nothing to retry. */
  retry?(backend: Backend, stored: StoredExecution, hint?: string): Promise<void>;
  /** Cancels the execution. If a kind leaves this out, its workflow is cancelled and awaited. */
  cancel?(backend: Backend, stored: StoredExecution): Promise<void>;
  log?(backend: Backend, stored: StoredExecution, options: LogOptions): AsyncIterable<LogChunk>;
}

export function requireFailed({ id, state }: Execution, advice = ''): void {
  if (state !== 'failed') throw wrongState(`${id} is ${state}, so it has no failure to retry.${advice}`);
}

/**
 * Throws unless the execution was started from this machine and data folder. Files such as a command's output, or the
 * git worktree of `oncely work`, exist only where the execution was started.
 */
export async function requireOwnHost(
  { home }: Backend,
  { execution, request }: StoredExecution<{ queue: string }>,
): Promise<void> {
  if (await isOnThisHost(home, request)) return;
  throw wrongState(`This ${execution.kind} belongs to another machine or home. Run this command there.`);
}
