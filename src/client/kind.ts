import { OncelyError } from '../contracts/errors.ts';
import type { Execution } from '../contracts/execution.ts';
import type { StoredExecution } from '../store/executions.ts';
import type { Backend } from './backend.ts';

export interface LogOptions {
  /** Goes on until the execution ends. */
  follow?: boolean;
  signal?: AbortSignal;
}

export interface LogChunk {
  stream: 'stdout' | 'stderr';
  bytes: Uint8Array;
}

/** What one kind of execution does for the verbs that all kinds share. */
export interface KindHandler {
  /** Default: the common fields and the stored details. */
  present?(backend: Backend, stored: StoredExecution): Promise<Execution>;
  /** For one that shows as waiting: whether its answer is given, and only on its way to the workflow. */
  answered?(backend: Backend, execution: Execution): Promise<boolean>;
  /** Begins the retry and returns, or throws `wrong_state`. */
  retry?(backend: Backend, stored: StoredExecution): Promise<void>;
  /** Default: cancels the workflow and waits for its end. */
  cancel?(backend: Backend, stored: StoredExecution): Promise<void>;
  log?(backend: Backend, stored: StoredExecution, options: LogOptions): AsyncIterable<LogChunk>;
}

export function requireFailed({ id, state }: Execution, advice = ''): void {
  if (state !== 'failed')
    throw new OncelyError('wrong_state', `${id} is ${state}, so it has no failure to retry.${advice}`);
}
