/**
 * Turns the way a command ended into the status that oncely shows. The command's Temporal workflow calls this. If that
 * workflow is lost, the worker calls it instead.
 */
import type { CommandResult } from './command.ts';
import type { Status } from './execution.ts';

const LOSSES = {
  reboot: 'It was lost: the machine restarted while it ran',
  supervisor: 'Its supervisor was killed',
  sandbox: 'Its sandbox left no report, which happens when the disk is full',
};

export interface CommandEnding {
  exitCode: number | null;
  signal: string | null;
  /** The error message, if the program could not be started. */
  failure?: string;
  /**
   * This is set if the exit status is unknown: the machine rebooted, the process that supervised the command was
   * killed, or the sandbox did not say whether the command ran.
   */
  lost?: keyof typeof LOSSES;
  /** The command was still running when oncely began to stop it. */
  interrupted: boolean;
  /** The command has a timeout, and the timeout had not run out. */
  inTime?: boolean;
  spilled: boolean;
}

export function commandStatus(
  id: string,
  ending: CommandEnding,
  { timedOut, stop }: Pick<CommandResult, 'timedOut' | 'stop'>,
): Status & { details: CommandResult } {
  const { exitCode, signal, spilled } = ending;
  const details = { exitCode, signal, timedOut, stop, outputLost: spilled || undefined };
  return { ...describeEnding(id, ending, details), details };
}

function describeEnding(
  id: string,
  { exitCode, signal, failure, lost, interrupted }: CommandEnding,
  { timedOut, stop }: CommandResult,
): Status {
  const survivors = stop?.survivors.length ? `; could not end PID ${stop.survivors.join(', ')}` : '';
  if (lost) {
    const message = `${LOSSES[lost]}, so its exit status is unknown. It is not run again unless you ask: oncely retry ${id}`;
    return {
      state: 'failed',
      progress: `lost, status unknown${survivors}`,
      error: { code: 'lost', message },
    };
  }
  if (failure)
    return { state: 'failed', progress: 'did not start', error: { code: 'cannot_start', message: failure } };
  if (exitCode === null && signal === null)
    return { state: 'cancelled', progress: 'cancelled before it started' };
  const end = signal ? `ended by ${signal}` : `exit status ${exitCode}`;
  if (timedOut) return { state: 'failed', progress: `timed out, ${end}${survivors}` };
  if (interrupted) return { state: 'cancelled', progress: end + survivors };
  const left = stop?.terminated ? `; stopped ${stop.terminated} left behind` : '';
  return { state: exitCode === 0 ? 'done' : 'failed', progress: end + left + survivors };
}
