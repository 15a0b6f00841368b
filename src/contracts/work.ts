import type { Execution } from './execution.ts';
import type { IssueRef } from './issue.ts';
import type { Proposal } from './plan.ts';

/** Its input is `{}`: the agent, the repository and the tracker are in the private store. */
export const WORK = { workflow: 'work' } as const;

export type Phase =
  'setting up' | 'diagnosing' | 'planning' | 'choosing' | 'implementing' | 'verifying' | 'finishing';

export interface WorkResult {
  phase: Phase;
  /** The chosen plan's title. */
  plan?: string;
  commit?: string;
  /** The latest run of `--verify`. `command` is its execution's ID. */
  verification?: { passed: boolean; rounds: number; command: string };
  pushed?: boolean;
  pullRequest?: IssueRef;
  closed?: boolean;
}

export interface Work extends Execution, WorkResult {
  kind: 'work';
  target: string;
  issue: IssueRef & { title: string };
  agent: string;
  branch: string;
  /** It stays when the work ends. */
  worktree: string;
  /** The plan session in which its proposals are answered. */
  session: string;
  proposal: Proposal | null;
}
