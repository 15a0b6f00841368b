/** A work as the store holds it. */
import type { IssueRef, StagedFile } from '../contracts/issue.ts';
import type { WorkResult } from '../contracts/work.ts';
import { readSecrets, type Secrets } from '../home/secrets.ts';
import { listExecutions, readExecution, type StoredExecution, saveDetails } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import type { Agent } from './agents.ts';

/** What the user chose with the options. */
export interface WorkSettings {
  agentName: string;
  agent: Agent;
  /** A line for /bin/sh. */
  verify?: string;
  rounds: number;
  timeoutMs: number;
  /** Names that were passed with `--env`. */
  named: string[];
  remindEvery: string;
  remindTo: string[];
  /** The remote to push to. */
  push?: string;
  pullRequest: boolean;
  close: boolean;
}

export interface WorkRequest extends WorkSettings {
  target: string;
  issue: IssueRef & { title: string };
  /** The checkout that the work was asked from, its commit, and its branch if it is on one. */
  repository: string;
  base: string;
  baseBranch: string | null;
  branch: string;
  worktree: string;
  queue: string;
}

/** How far it is. A retry goes on from here. */
export interface WorkDetails extends WorkResult {
  gitDir?: string;
  /** The issue with its comments, as the agent is told it. */
  brief?: string;
  attachments?: StagedFile[];
  diagnosis?: string;
  /** The chosen plan with the person's comment. */
  planText?: string;
  /** What the agent last said of its change. */
  summary?: string;
  /** What the agent's next run is told about its last. */
  feedback?: string;
  /** Whether it has, or waits for, a slot to run an agent. Stores hold it under this name. */
  turn?: 'held' | 'wanted';
  /** The latest activity that changed the worktree. */
  lastStep?: { run: string; number: number };
}

export type StoredWork = StoredExecution<WorkRequest, WorkDetails>;

/** Each kind of child process has an environment of its own, so that `--verify` does not get the agent's keys. */
export type Environments = Record<'agent' | 'plain', Record<string, string>>;

export const ENVIRONMENTS = 'environments';

export const readWork = (store: Store, id: string): Promise<StoredWork> => readExecution(store, id);

export const sessionOf = (id: string): string => `work ${id}`;

/** The ID of the work whose session this would be. */
export const workOf = (session: string): string | undefined => /^work (.+)$/.exec(session)?.[1];

export function amendWork(store: Store, id: string, change: Partial<WorkDetails>): Promise<void> {
  return store.atomically(async () =>
    saveDetails(store, id, { ...(await readWork(store, id)).details, ...change }),
  );
}

/** Oldest first. */
export async function liveWorks(store: Store): Promise<StoredWork[]> {
  const works: StoredWork[] = [];
  for (const { id } of await listExecutions(store, { kind: 'work', live: true }))
    works.push(await readWork(store, id));
  return works.sort((a, b) => a.execution.createdAt.localeCompare(b.execution.createdAt));
}

export const environmentsIn = (secrets: Secrets): Environments =>
  JSON.parse(secrets[ENVIRONMENTS] ?? '{"agent": {}, "plain": {}}');

export const environmentsOf = async (store: Store, id: string): Promise<Environments> =>
  environmentsIn(await readSecrets(store.home, id));

export function resultOf({
  phase,
  plan,
  commit,
  verification,
  pushed,
  pullRequest,
  closed,
}: WorkDetails): WorkResult {
  return { phase, plan, commit, verification, pushed, pullRequest, closed };
}
