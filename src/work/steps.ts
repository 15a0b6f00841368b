/** Every program that a work runs is a `command` of its own. This stores those commands and reads their answers. */
import type { CommandResult } from '../contracts/command.ts';
import { OncelyError } from '../contracts/errors.ts';
import { hasEnded } from '../contracts/execution.ts';
import { oneLine } from '../contracts/text.ts';
import { admitCommand, DEFAULT_GRACE_MS } from '../processes/admit.ts';
import { CommandFolder } from '../processes/command-folder.ts';
import { readTail } from '../processes/output.ts';
import { findExecution, markStarted, readExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { asData, promptFor } from './prompts.ts';
import { environmentsOf, type StoredWork } from './record.ts';

export type StepName = 'diagnose' | 'plan' | 'implement' | 'verify' | 'push';

/** With JSON's escapes it must still fit in a proposal. */
const ANSWER_BYTES = 100 * 1024;
const PUSH_MS = 10 * 60_000;

export const stepId = ({ execution, round }: StoredWork, name: StepName, count: number): string =>
  `${execution.id}-${round > 0 ? `retry${round}-` : ''}${name}-${count}`;

/** The count of the last step of this name that the round has stored, or else 1. */
export async function latestStep(store: Store, work: StoredWork, name: StepName): Promise<number> {
  let count = 1;
  while (await findExecution(store, stepId(work, name, count + 1))) count++;
  return count;
}

/** Returns the command's ID, and whether it has run already. */
export async function storeStep(
  store: Store,
  work: StoredWork,
  name: StepName,
  count: number,
): Promise<{ id: string; ended: boolean }> {
  const { execution, request, details } = work;
  const id = stepId(work, name, count);
  const { agent, plain } = await environmentsOf(store, execution.id);
  const shared = { ONCELY_ISSUE: String(request.issue.number), ONCELY_WORK: execution.id };
  let step: { command: string[]; env: Record<string, string>; input?: string };
  if (name === 'verify') {
    step = { command: ['/bin/sh', '-c', request.verify ?? ''], env: plain };
  } else if (name === 'push') {
    const refspec = `${details.commit}:refs/heads/${request.branch}`;
    const command = ['git', 'push', '--no-verify', '--', request.push ?? '', refspec];
    step = { command, env: { ...plain, GIT_TERMINAL_PROMPT: '0', GIT_DIR: details.gitDir ?? '' } };
  } else {
    const { brief = '', diagnosis = '', planText: plan = '', feedback = '' } = details;
    step = {
      command: (name === 'implement' && request.agent.implement) || request.agent.command,
      env: { ...agent, ONCELY_PHASE: name },
      input: await promptFor(store.home, name, {
        issue: asData('The issue', brief),
        diagnosis,
        plan,
        feedback,
      }),
    };
  }

  await store.atomically(async () => {
    if (await findExecution(store, id)) return;
    const spec = {
      command: step.command,
      cwd: request.worktree,
      timeoutMs: name === 'push' ? PUSH_MS : request.timeoutMs,
      graceMs: DEFAULT_GRACE_MS,
      named: [],
      withheld: [],
      partOf: { id: execution.id, as: `${name} #${request.issue.number}` },
    };
    await admitCommand(store, id, { spec, env: { ...step.env, ...shared }, input: step.input });
    // The work's workflow starts it, as its child.
    await markStarted(store, id);
  });
  return { id, ended: hasEnded((await readExecution(store, id)).execution.state) };
}

export async function outputOf(
  store: Store,
  id: string,
  limit: number,
): Promise<{ passed: boolean; how: string; stdout: string; stderr: string; cut: boolean }> {
  const { execution, round } = await readExecution<unknown, CommandResult>(store, id);
  const tail = await readTail(CommandFolder.of(store.home.root, id, round).path, limit);
  return { ...tail, passed: execution.state === 'done', how: execution.error?.message ?? execution.progress };
}

/** What a step wrote on stdout. Throws unless it succeeded. */
export async function answerOf(store: Store, id: string, who: string): Promise<string> {
  const { passed, how, stdout, stderr } = await outputOf(store, id, ANSWER_BYTES);
  if (!passed) {
    const said = oneLine(stderr.trim().split('\n').at(-1) ?? '').slice(0, 300);
    throw new OncelyError(
      'work_failed',
      `${who} failed (${how})${said && `: ${said}`}. See: oncely log ${id}`,
    );
  }
  const cut =
    Buffer.byteLength(stdout) >= ANSWER_BYTES ? `(The start is cut. See: oncely log ${id})\n\n` : '';
  return cut + stdout.trim().replaceAll('\0', '');
}
