/** Options that several of the SDK's verbs take. */

import type { Execution } from './execution.ts';
import type { Corrections, Decision } from './issue-run.ts';

export interface WaitOptions {
  /** Called whenever the state or the progress changes. */
  onProgress?: (execution: Execution) => void;
  /** Ends the wait, not the execution. */
  signal?: AbortSignal;
}

export interface StartOptions extends WaitOptions {
  /** The same ID with the same request returns the first execution, and with another request is an error. Default: a new one. */
  id?: string;
  /** Returns once the execution has begun. Default: waits until it ends or needs a decision. */
  detach?: boolean;
}

export interface TargetOptions {
  /** `local`, `github:OWNER/REPO`, `gitea:URL/OWNER/REPO` or `origin`. Default: the project's `oncely.json`, else `local`. */
  to?: string;
  /** Asks a person which target is meant, as for a fork. Default: such a doubt is an error that names them. */
  choose?: (question: string, targets: string[]) => Promise<string>;
}

export interface ConfirmOptions {
  /** For an effect of your own: what `once` gives from now on. Default: undefined. */
  result?: unknown;
  /** For a reminder: the key of one delivery. Default: all that are unconfirmed. */
  delivery?: string;
}

export interface LogOptions {
  /** Goes on until the execution ends. */
  follow?: boolean;
  signal?: AbortSignal;
}

export interface LogChunk {
  stream: 'stdout' | 'stderr';
  bytes: Uint8Array;
}

/** A person's answer to whatever an execution waits for. With none of the first five, it only waits for the question. */
export interface Answer extends Omit<StartOptions, 'id'>, Pick<TargetOptions, 'choose'>, Corrections {
  /** Files the findings as they stand, or chooses the only plan. */
  approve?: boolean;
  reject?: boolean;
  /** Files the findings with these changes. */
  decisions?: Decision[];
  /** The number of the plan to carry out. */
  plan?: number;
  /** Asks for other plans, and says what should change. */
  revise?: string;
  /** For the agent, with a choice or a rejection. */
  comment?: string;
  /** The version of the proposal that the person read. Default: the latest, unless it replaced an unanswered one. */
  version?: number;
}
