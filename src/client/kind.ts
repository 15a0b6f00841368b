import { OncelyError } from '../contracts/errors.ts';
import type { Execution } from '../contracts/execution.ts';
import type { Answer, ConfirmOptions, LogChunk, LogOptions } from '../contracts/options.ts';
import { isOnThisHost } from '../home/home.ts';
import type { StoredExecution } from '../store/executions.ts';
import type { Backend } from './backend.ts';

/** One kind of execution in the SDK: its own verbs, and its part in the verbs that all kinds share. */
export interface KindHandler<Shown extends Execution = Execution, Verbs = object> {
  verbs(backend: Backend): Verbs;
  present(backend: Backend, stored: StoredExecution): Promise<Shown>;
  /** Only for a kind that asks a person something. */
  question?: {
    /** Whether the execution is still working its question out. */
    isComing?(stored: StoredExecution): boolean;
    /** Records the answer, and does not wait for what follows from it. */
    answer(backend: Backend, stored: StoredExecution, answer: Answer): Promise<void>;
    /** For one that shows as waiting: whether its answer is given, and only on its way to the workflow. */
    isAnswered?(backend: Backend, execution: Execution): Promise<boolean>;
  };
  /** Only for a kind that can be unconfirmed. */
  confirm?(backend: Backend, stored: StoredExecution, options: ConfirmOptions): Promise<void>;
  /** Only for a kind that `pause` and `resume` apply to. */
  setPaused?(backend: Backend, stored: StoredExecution, paused: boolean): Promise<void>;
  /** Begins the retry and returns, or throws `wrong_state`. */
  retry?(backend: Backend, stored: StoredExecution, hint?: string): Promise<void>;
  /** Default: cancels the workflow and waits for its end. */
  cancel?(backend: Backend, stored: StoredExecution): Promise<void>;
  log?(backend: Backend, stored: StoredExecution, options: LogOptions): AsyncIterable<LogChunk>;
}

export function requireFailed({ id, state }: Execution, advice = ''): void {
  if (state !== 'failed')
    throw new OncelyError('wrong_state', `${id} is ${state}, so it has no failure to retry.${advice}`);
}

/** A command's folder and a work's worktree exist only where it was asked for. */
export async function requireOwnHost(
  { home }: Backend,
  { execution, request }: StoredExecution<{ queue: string }>,
): Promise<void> {
  if (await isOnThisHost(home, request)) return;
  throw new OncelyError(
    'wrong_state',
    `This ${execution.kind} belongs to another machine or home. Ask there.`,
  );
}
