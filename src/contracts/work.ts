import type { Execution } from './execution.ts';
import type { IssueRef } from './issue.ts';
import type { Proposal } from './plan.ts';

/** Its input is `{}`: the agent, the repository and the tracker are in the private store. */
export const WORK = { workflow: 'work' } as const;

export type Phase =
  | 'setting up'
  | 'diagnosing'
  | 'planning'
  | 'choosing'
  | 'implementing'
  | 'verifying'
  /** The second agent reads the change. */
  | 'reviewing'
  /** It takes in what is new on the remote. */
  | 'updating'
  | 'finishing'
  /** Its pull request is open, and it waits for feedback or the merge. */
  | 'awaiting merge';

/** What agents said that they used. Cached input counts as input. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Absent where the agent's program gives none. */
  costUsd?: number;
}

/** One line of a work's story. */
export interface WorkEvent {
  at: string;
  phase: Phase;
  text: string;
  /** The ID of the command that began here. `log` gives its output. */
  command?: string;
  /** Something went wrong, and the work went on. */
  warning?: true;
}

export interface WorkResult {
  phase: Phase;
  /** `guessed` says that it was taken from a lockfile. `passed` is absent until it has run. */
  setup?: { command: string; guessed: boolean; passed?: boolean };
  /** The chosen plan's title. */
  plan?: string;
  commit?: string;
  /** The latest run of `--verify`. `command` is its execution's ID. */
  verification?: { passed: boolean; rounds: number; command: string };
  pushed?: boolean;
  pullRequest?: IssueRef;
  /** How often it went back to its pull request, for feedback or a conflict. */
  followUps?: number;
  merged?: boolean;
  closed?: boolean;
  usage?: Usage;
  /** Set while its agent is at a usage limit: when it tries again. */
  resumesAt?: string;
}

export interface Work extends Execution, WorkResult {
  kind: 'work';
  target: string;
  issue: IssueRef & { title: string };
  agent: string;
  branch: string;
  /** For work that is pushed: the remote's branch that it is kept up to date with, and would be merged into. */
  baseBranch?: string;
  /** It stays until the pull request is merged. */
  worktree: string;
  /** The plan session in which its proposals are answered. */
  session: string;
  proposal: Proposal | null;
  diagnosis?: string;
  /** Oldest first. */
  story: WorkEvent[];
  /** The texts of the story's warnings. */
  warnings: string[];
}
