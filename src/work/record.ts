/** A work as the store holds it. */
import type { IssueRef, StagedFile } from '../contracts/issue.ts';
import type { Usage, WorkEvent, WorkResult } from '../contracts/work.ts';
import { readSecrets, type Secrets } from '../home/secrets.ts';
import { listExecutions, readExecution, type StoredExecution, saveDetails } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import type { Agent } from './agent/agents.ts';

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
  /** A line for /bin/sh, or false for none. Absent: it is guessed. */
  setupCommand?: string | false;
  /** What `--base` said. */
  baseRef?: string;
  auto?: true;
  untilMerged?: { followUps: number };
  reviewer?: Agent;
  idleMs?: number;
  /** The words that go before the agent, the set-up and the verification. */
  sandbox?: string[];
}

export interface StartPoint {
  /** The commit that the work starts from. */
  base: string;
  /** The remote's branch that a pushed change is kept up to date with, and that a pull request goes into. */
  baseBranch: string | null;
  branch: string;
  /** The branch is an open pull request's. The user may have a local one of that name, so the worktree is on none. */
  continues?: true;
}

export interface WorkRequest extends WorkSettings, StartPoint {
  target: string;
  issue: IssueRef & { title: string };
  /** The checkout that the work was asked from. */
  repository: string;
  worktree: string;
  queue: string;
}

/** How far it is. A retry goes on from here, and so does a workflow that Temporal lost. `needOf` reads it. */
export interface WorkDetails extends Omit<WorkResult, 'usage'> {
  story?: WorkEvent[];
  /** The commands whose outcome is in these details. */
  taken?: string[];
  /** By command. */
  usages?: Record<string, Usage>;
  /** Whether it has, or waits for, a slot to run an agent. Stores hold it under this name. */
  turn?: 'held' | 'wanted';
  /** The latest activity that changed the worktree. */
  lastStep?: { run: string; number: number };

  gitDir?: string;
  /** The worktree is as git made it. */
  unprepared?: boolean;
  /** What the set-up made and `.worktreeinclude` listed. It survives a reset, and is never committed. */
  kept?: string[];
  /** The set-up has not run, or a merge has changed a lockfile since. */
  setupDue?: boolean;
  /** The worktree is gone, or is left to the user. */
  cleared?: true;

  /** The issue with its comments, as the agent is told it. */
  brief?: string;
  attachments?: StagedFile[];
  diagnosis?: string;
  /** The chosen plan with the person's comment. */
  planText?: string;
  /** From `oncely retry --hint`. */
  hint?: string;

  /** What the agent's next run is told about its last. If it is there at all, the agent has to run. */
  feedback?: string;
  /** The rounds that the present change has used. */
  roundsUsed?: number;
  /** What the agent said of each round of the present change. */
  summary?: string;
  /** The last commit that passed the verification. */
  verified?: string;
  /** The second agent has no objection to the agent's last change. */
  approved?: boolean;

  /** The commit of the base that the change last took in. */
  baseCommit?: string;
  /** The branch's commit on the remote, when it was last seen or pushed. */
  remoteCommit?: string;
  /** The last commit that was found to lack nothing of the remote. */
  upToDate?: string;
  /** People may have pushed to the branch, so it is updated before anything else. */
  updateFirst?: boolean;
  /** How often the present change has merged the base. */
  updates?: number;
  /** A merge that waits for the agent. */
  conflict?: { branch: string; files: string[]; tries: number };

  /** The pull request's feedback that the present change answers. */
  answering?: { fingerprints: string[]; text: string };
  /** In case somebody deletes the comments that say so. */
  answered?: string[];
  /** These do not count against `--follow-ups`. */
  followUpsBeforeRetry?: number;
}

export type StoredWork = StoredExecution<WorkRequest, WorkDetails>;

/** New values for details, and what is added to their lists. */
export interface Amendment extends Partial<WorkDetails> {
  /** Lines for the story. A repeat of the last one is dropped. */
  tell?: string;
  /** Told only once in a story. */
  warn?: string;
  /** The command that begins with `tell`. */
  begins?: string;
  /** The command whose outcome this is. */
  takes?: string;
}

/** Each kind of child process has an environment of its own, so that `--verify` does not get the agent's keys. */
export type Environments = Record<'agent' | 'plain', Record<string, string>> & {
  reviewer?: Record<string, string>;
};

export const ENVIRONMENTS = 'environments';

export const readWork = (store: Store, id: string): Promise<StoredWork> => readExecution(store, id);

export function amendWork(store: Store, id: string, amendment: Amendment): Promise<void> {
  const { tell, warn, begins, takes, ...values } = amendment;
  return store.atomically(async () => {
    const details = { ...(await readWork(store, id)).details, ...values };
    const { phase, story = [], taken = [] } = details;
    const at = new Date().toISOString();
    const told = begins ? story.some(({ command }) => command === begins) : story.at(-1)?.text === tell;
    if (tell && !told) story.push({ at, phase, text: tell, command: begins });
    if (warn && !story.some(({ text }) => text === warn))
      story.push({ at, phase, text: warn, warning: true });
    if (takes && !taken.includes(takes)) taken.push(takes);
    await saveDetails(store, id, { ...details, story, taken });
  });
}

/** The ID of the latest command, unless its outcome is in the details. */
export function openStepOf({ story = [], taken = [] }: WorkDetails): string | undefined {
  const latest = story.findLast(({ command }) => command)?.command;
  return latest && !taken.includes(latest) ? latest : undefined;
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

export function resultOf(details: WorkDetails): WorkResult {
  const { phase, setup, plan, commit, verification, pushed, pullRequest } = details;
  const { followUps, merged, closed, usages = {}, resumesAt } = details;
  const usage = totalOf(Object.values(usages));
  return {
    phase,
    setup,
    plan,
    commit,
    verification,
    pushed,
    pullRequest,
    followUps,
    merged,
    closed,
    usage,
    resumesAt,
  };
}

export function totalOf(usages: Usage[]): Usage | undefined {
  if (usages.length === 0) return undefined;
  const sum = (field: keyof Usage): number => usages.reduce((total, usage) => total + (usage[field] ?? 0), 0);
  const priced = usages.some(({ costUsd }) => costUsd !== undefined);
  return {
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    ...(priced && { costUsd: Number(sum('costUsd').toFixed(6)) }),
  };
}
