/** Every program that a work runs is a `command` of its own. This stores those commands and reads their output. */
import { resolve } from 'node:path';
import type { CommandResult } from '../contracts/command.ts';
import { hasEnded } from '../contracts/execution.ts';
import { oneLine, shorten } from '../contracts/text.ts';
import { admitCommand, DEFAULT_GRACE_MS } from '../processes/admit.ts';
import { CommandFolder } from '../processes/command-folder.ts';
import { readTail } from '../processes/output.ts';
import { findExecution, markStarted, readExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import type { Agent } from './agent/agents.ts';
import { promptOfStep } from './agent/prompts.ts';
import { diffOf } from './git/worktree.ts';
import { amendWork, environmentsOf, type StoredWork } from './record.ts';

export const STEP_NAMES = ['setup', 'diagnose', 'plan', 'implement', 'verify', 'review', 'push'] as const;
export type StepName = (typeof STEP_NAMES)[number];

interface Step {
  /** For the story. */
  text: string;
  command: string[];
  env: Record<string, string>;
  input?: string;
  idleMs?: number;
}

const PUSH_MS = 10 * 60_000;
/** For a program that reports each step. It is longer than Claude Code lets one shell command take. */
const IDLE_MS = 15 * 60_000;

export const stepId = ({ execution, round }: StoredWork, name: StepName, count: number): string =>
  `${execution.id}-${round > 0 ? `retry${round}-` : ''}${name}-${count}`;

/** The agent that the command with this ID runs, if it runs one. */
export function agentOf({ request }: StoredWork, id: string): Agent | undefined {
  if (/-review-\d+$/.test(id)) return request.reviewer;
  return /-(?:diagnose|plan|implement)-\d+$/.test(id) ? request.agent : undefined;
}

/** For each name, the count of the step to run next. A step whose outcome was not taken in yet is that step. */
export async function nextSteps(store: Store, work: StoredWork): Promise<Record<StepName, number>> {
  const next = {} as Record<StepName, number>;
  for (const name of STEP_NAMES) {
    let count = 1;
    while (await findExecution(store, stepId(work, name, count + 1))) count++;
    next[name] = work.details.taken?.includes(stepId(work, name, count)) ? count + 1 : count;
  }
  return next;
}

/** Returns the command's ID, and whether it has run already. */
export async function storeStep(
  store: Store,
  work: StoredWork,
  name: StepName,
  count: number,
): Promise<{ id: string; ended: boolean }> {
  const { execution, request } = work;
  const id = stepId(work, name, count);
  const { text, command, env, input, idleMs } = await stepOf(store, work, name);
  const shared = { ONCELY_ISSUE: String(request.issue.number), ONCELY_WORK: execution.id };
  await store.atomically(async () => {
    if (await findExecution(store, id)) return;
    const spec = {
      command: name === 'push' ? command : [...sandboxOf(work), ...command],
      cwd: request.worktree,
      timeoutMs: name === 'push' ? PUSH_MS : request.timeoutMs,
      idleMs,
      graceMs: DEFAULT_GRACE_MS,
      named: [],
      withheld: [],
      partOf: { id: execution.id, as: `${name} #${request.issue.number}` },
    };
    await admitCommand(store, id, { spec, env: { ...env, ...shared }, input });
    // The work's workflow starts it, as its child.
    await markStarted(store, id, 0);
    await amendWork(store, execution.id, { tell: text, begins: id, resumesAt: undefined });
  });
  return { id, ended: hasEnded((await readExecution(store, id)).execution.state) };
}

async function stepOf(store: Store, work: StoredWork, name: StepName): Promise<Step> {
  const { execution, request, details } = work;
  const environments = await environmentsOf(store, execution.id);
  const { plain } = environments;
  const shell = (text: string, line = ''): Step => ({
    text: `${text}: ${line}`,
    command: ['/bin/sh', '-c', line],
    env: plain,
  });
  if (name === 'verify') return shell('Verifying', request.verify);
  if (name === 'setup')
    return shell(details.setup?.guessed ? 'Setting up, as a guess' : 'Setting up', details.setup?.command);
  if (name === 'push') {
    const refspec = `${details.commit}:refs/heads/${request.branch}`;
    return {
      text: `Pushing ${request.branch} to ${request.push}`,
      command: ['git', 'push', '--no-verify', '--no-follow-tags', '--', request.push ?? '', refspec],
      env: { ...plain, GIT_TERMINAL_PROMPT: '0', GIT_DIR: details.gitDir ?? '' },
    };
  }

  const reviews = name === 'review';
  const agent = (reviews && request.reviewer) || request.agent;
  const diff = reviews ? await diffOf(work, plain) : '';
  return {
    text: reviews ? 'Asking the reviewer' : `Asking ${request.agentName} to ${name}`,
    command: (name === 'implement' && agent.implement) || agent.command,
    env: { ...(reviews ? environments.reviewer : environments.agent), ONCELY_PHASE: name },
    input: await promptOfStep(store.home, name, details, diff),
    // An agent that writes only its answer is silent for as long as it works.
    idleMs: request.idleMs ?? (agent.output && IDLE_MS),
  };
}

function sandboxOf({ request, details }: StoredWork): string[] {
  // A worktree's own git folder is `worktrees/NAME` in the repository's.
  const places: Record<string, string> = {
    worktree: request.worktree,
    git: resolve(details.gitDir ?? '', '../..'),
  };
  return (request.sandbox ?? []).map((word) =>
    word.replace(/\{\{(worktree|git)\}\}/g, (_, name: string) => places[name] ?? ''),
  );
}

export interface Output {
  passed: boolean;
  /** How it ended, in words. */
  how: string;
  /** It was lost, cancelled or never started, so it says nothing of the change. */
  undecided: boolean;
  exitCode?: number | null;
  stdout: string;
  stderr: string;
  folder: CommandFolder;
}

/** The last `limit` bytes of each stream. */
export async function outputOf(store: Store, id: string, limit: number): Promise<Output> {
  const { execution, round, details } = await readExecution<unknown, Partial<CommandResult>>(store, id);
  const folder = CommandFolder.of(store.home.root, id, round);
  return {
    ...(await readTail(folder.path, limit)),
    passed: execution.state === 'done',
    // A command's error advises a retry of that command, and it is the work that has to be retried.
    how: execution.error?.message.replace(/\. [^.]*: oncely retry \S+$/, '') ?? execution.progress,
    undecided: Boolean(execution.error) || execution.state === 'cancelled',
    exitCode: details.exitCode,
    folder,
  };
}

export const lastLineOf = (text: string): string =>
  shorten(oneLine(text.trim().split('\n').at(-1) ?? ''), 300);

/** The end of a sentence that says what failed. */
export function failureOf({ how, stdout, stderr }: Output, id: string): string {
  const said = lastLineOf(stderr) || lastLineOf(stdout);
  return `failed (${how})${said && `: ${said.replace(/\.$/, '')}`}. See: oncely log ${id}`;
}
