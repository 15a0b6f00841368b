import type { Backend } from '../client/backend.ts';
import type { Oncely } from '../client/connect.ts';
import type { WaitOptions } from '../client/index.ts';
import type { AnyExecution } from '../client/kinds.ts';
import { badInput, ERROR_CODES } from '../contracts/errors.ts';
import type { State } from '../contracts/execution.ts';
import type { TargetOptions } from '../contracts/options.ts';
import type { Terminal } from './terminal.ts';
import { formatExecution } from './views/index.ts';

/** The objects that every CLI command needs. */
export interface Context {
  oncely: Oncely;
  backend: Backend;
  terminal: Terminal;
}

const EXIT_STATUS: Record<State, number> = {
  done: 0,
  scheduled: 0,
  running: 0,
  waiting: 3,
  failed: 1,
  unconfirmed: 1,
  cancelled: 1,
};

export function showProgress({ terminal }: Context): WaitOptions {
  return { onProgress: ({ progress }) => terminal.progress(progress) };
}

export function print({ terminal }: Context, execution: AnyExecution): void {
  terminal.result(execution, () => formatExecution(execution));
}

/** Prints an execution, and sets the process's exit status from its state. */
export function conclude(context: Context, execution: AnyExecution): void {
  print(context, execution);
  process.exitCode = toExitStatus(execution);
}

/**
 * Returns the CLI's exit status for an execution. If the execution failed, the status depends on the error code. For
 * example, bad input such as a rejected token gives 2.
 */
export function toExitStatus({ state, error }: AnyExecution): number {
  return state === 'failed' && error ? ERROR_CODES[error.code] : EXIT_STATUS[state];
}

/** Returns a callback that asks the user which tracker is meant, or undefined if the terminal is not interactive. */
export function chooser({ terminal }: Context): TargetOptions['choose'] {
  if (!terminal.interactive) return undefined;
  return async (message, targets) => {
    const { select, isCancel } = await import('@clack/prompts');
    const target = await select({ message, options: targets.map((value) => ({ value })) });
    if (isCancel(target)) throw badInput('No target was chosen. Name one with --to.');
    return target;
  };
}
