import type { Execution } from './execution.ts';

/**
 * The `command` workflow. Its input is `{}`: the SDK stores the program in oncely's database, so a Temporal client
 * cannot choose what runs.
 */
export const COMMAND = { workflow: 'command' } as const;

export interface CommandResult {
  /** The exit code. It is null if a signal ended the command, or if the status is unknown. */
  exitCode: number | null;
  signal: string | null;
  timedOut: boolean;
  /** This is present if oncely had to stop the command, or processes that it left behind. */
  stop?: {
    /** How many processes were sent SIGTERM, and how many of them then needed SIGKILL. */
    terminated: number;
    killed: number;
    /**
     * The PIDs that oncely had recorded for the command, but that other processes had since reused. No signal was sent
     * to them.
     */
    mismatches: number[];
    /** The PIDs that could not be killed, because they belong to another user or are stuck in the kernel. */
    survivors: number[];
  };
  /** The disk was full, and some of the output is missing. */
  outputLost?: boolean;
}

export interface CommandRun extends Execution, CommandResult {
  kind: 'command';
  command: string[];
  cwd: string;
  /** The names of the environment variables that were not passed to the command, because they look like credentials. */
  withheld: string[];
  /** The last 64 KB of stdout and of stderr. `oncely log` prints the full output. */
  stdout: string;
  stderr: string;
  outputCut: boolean;
}
