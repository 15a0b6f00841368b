import type { StartOptions } from '../client/wait.ts';
import type { TargetOptions } from '../filing/options.ts';

export interface WorkOptions extends StartOptions, TargetOptions {
  /** The issue's number. The repository is the one that the client's folder is in, at its current commit. */
  issue: number;
  /** A preset, or a name in the settings. */
  agent: string;
  /** A line for /bin/sh that must succeed in the worktree. Default: none, and the first change stands. */
  verify?: string;
  /** How often the agent may try to pass it. Default: 3. */
  rounds?: number;
  /** For each run of the agent and of `verify`. Default: 1h. */
  timeout?: string;
  /** Names of variables that look like credentials, to pass to the agent, to `verify` and to git. */
  env?: string[];
  /** While a proposal waits. Default: 1d. */
  remindEvery?: string;
  /** Channels for that reminder, by name. Default: the inbox. */
  remindTo?: string[];
  /** Pushes the branch once the change has passed. Default: nothing leaves the machine but comments. */
  push?: boolean;
  /** Default: origin. */
  remote?: string;
  /** Pushes, and opens a pull request onto the current branch. */
  pullRequest?: boolean;
  /** Closes the issue once the change has passed. */
  close?: boolean;
}
