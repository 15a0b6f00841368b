import { parseDuration } from '../contracts/duration.ts';
import { badInput } from '../contracts/errors.ts';
import type { StartOptions, TargetOptions } from '../contracts/options.ts';
import type { Caller } from '../home/home.ts';
import { checkProposal } from '../plans/plan-state.ts';
import { environmentFor } from '../processes/environment.ts';
import { findProgram } from '../processes/find-program.ts';
import { namedDestination } from '../reminders/channels/names.ts';
import { resolveTarget, secretsFor, type TargetContext } from '../trackers/targets/target.ts';
import type { WorkTemplate } from './admit.ts';
import { agentEnvironment, findAgent } from './agents.ts';
import { gitIn, inRepository, withoutGitRedirects } from './git.ts';
import { ENVIRONMENTS, type Environments, type WorkSettings } from './record.ts';

export interface WorkOptions extends StartOptions, TargetOptions {
  /** The issue's number. The repository is the one that the client's folder is in, at its current commit. */
  issue: number;
  /** A preset, or a name in the settings. */
  agent: string;
  /** A line for /bin/sh that must succeed in the worktree. Default: none, and the first change is accepted. */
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

/** Checks the options, and takes from the caller's folder and environment all that a work needs of them. */
export async function templateOf(
  caller: TargetContext,
  options: Omit<WorkOptions, 'issue'>,
): Promise<WorkTemplate> {
  const settings = await settingsOf(caller, options);
  const repository = await inRepository(gitIn(caller.cwd, caller.env)('rev-parse', '--show-toplevel'));
  const { target } = await resolveTarget(options.to, caller);
  return { target, repository, settings, secrets: await secretsOfWork(caller, { ...settings, target }) };
}

/** The tracker's token, and the environments of today's caller. */
export async function secretsOfWork(
  caller: Caller,
  { target, agent, named }: WorkSettings & { target: string },
): Promise<Record<string, string>> {
  const env = withoutGitRedirects(caller.env);
  const environments: Environments = {
    agent: agentEnvironment(agent, env, named),
    plain: environmentFor(env, named).env,
  };
  return {
    ...(await secretsFor(target, caller)),
    [ENVIRONMENTS]: JSON.stringify(environments),
  };
}

async function settingsOf({ home, env }: Caller, options: Omit<WorkOptions, 'issue'>): Promise<WorkSettings> {
  const {
    verify,
    rounds = 3,
    env: named = [],
    remindEvery = '1d',
    remindTo = ['inbox'],
    pullRequest = false,
    close = false,
  } = options;
  const agent = await findAgent(home, options.agent);
  const [program = ''] = agent.command;
  if (!program.includes('/') && !findProgram(program, env))
    throw badInput(`The agent's program, ${program}, is not on PATH. Install it first.`);
  if (verify !== undefined && !verify.trim()) throw badInput('--verify needs a command.');
  if (!Number.isInteger(rounds) || rounds < 1 || rounds > 20)
    throw badInput('Give --rounds as a number from 1 to 20.');
  if (named.some((name) => name.includes('=')))
    throw badInput('Give --env the name of a variable that is set.');
  checkProposal({ plans: ['any'], remindEvery });
  for (const channel of remindTo) await namedDestination(home, channel);
  const push = options.push || pullRequest ? (options.remote ?? 'origin') : undefined;
  const timeoutMs = parseDuration(options.timeout ?? '1h', '--timeout');
  // The order of these fields is part of a stored digest.
  return {
    agentName: options.agent,
    agent,
    verify,
    rounds,
    timeoutMs,
    named,
    remindEvery,
    remindTo,
    push,
    pullRequest,
    close,
  };
}
