/** Checks a request for a work, and stores it. */
import { join } from 'node:path';
import type { Backend } from '../client/backend.ts';
import { withTracker } from '../client/issues.ts';
import { reconcile } from '../client/lifecycle.ts';
import { targetContext } from '../client/target-context.ts';
import { digest } from '../contracts/digest.ts';
import { parseDuration } from '../contracts/duration.ts';
import { OncelyError } from '../contracts/errors.ts';
import { addSecrets } from '../home/secrets.ts';
import { checkProposal } from '../plans/plan-state.ts';
import { hostQueue } from '../processes/command-request.ts';
import { environmentFor } from '../processes/environment.ts';
import { findProgram } from '../processes/find-program.ts';
import { namedDestination } from '../reminders/channels/names.ts';
import { addExecution, findExecution, idFor } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { secretsFor } from '../trackers/targets/target.ts';
import { agentEnvironment, findAgent } from './agents.ts';
import { type Git, gitIn, succeeds, withoutGitRedirects } from './git.ts';
import type { WorkOptions } from './options.ts';
import { ENVIRONMENTS, type Environments, liveWorks, type WorkDetails, type WorkRequest } from './record.ts';

/** Its steps' IDs are longer. */
const LONGEST_ID = 160;

const refusal = (message: string): OncelyError => new OncelyError('bad_input', message);

export async function storeWork(backend: Backend, options: WorkOptions): Promise<string> {
  const id = idFor(options.id);
  if (id.length > LONGEST_ID) throw refusal(`A work's ID may have up to ${LONGEST_ID} characters.`);
  const store = await backend.store();
  const git = gitIn(backend.cwd, process.env);
  const wishes = await wishesOf(backend, options);
  const checkout = await checkoutOf(git, wishes);
  const repeated = (await findExecution(store, id)) !== undefined;
  const { target, issue } = await withTracker(backend, options, async (tracker) => {
    if (wishes.pullRequest && !tracker.remote)
      throw refusal('The local tracker has no pull requests. Name a hosted one with --to.');
    await tracker.check();
    const { number, url, title, state } = await tracker.get(options.issue);
    if (state === 'closed' && !repeated)
      throw new OncelyError('wrong_state', `Issue ${number} is closed. Reopen it first.`);
    return { target: tracker.target, issue: { number, url, title } };
  });
  const request: WorkRequest = {
    ...wishes,
    ...checkout,
    target,
    issue,
    branch: await freeBranch(git, issue.number),
    worktree: join(backend.home.root, 'worktrees', id.replaceAll(':', '_')),
    queue: await hostQueue(backend.home),
  };
  const secrets = await secretsOfWork(backend, request);

  await backend.engine();
  for (const { execution } of await liveWorks(store)) await reconcile(backend, execution.id);
  await store.atomically(async () => {
    const details: WorkDetails = { phase: 'setting up' };
    const added = await addExecution(store, {
      id,
      request,
      kind: 'work',
      summary: `#${issue.number} ${issue.title}`,
      requestDigest: digest(target, issue.number, checkout.repository, wishes),
      input: {},
      status: { state: 'running', progress: 'starting', details },
    });
    if (!added) return;
    await requireSoleWork(store, id, request);
    await addSecrets(backend.home, id, secrets);
  });
  return id;
}

export async function requireSoleWork(
  store: Store,
  id: string,
  { target, issue }: WorkRequest,
): Promise<void> {
  for (const { execution, request } of await liveWorks(store)) {
    if (execution.id === id || request.target !== target || request.issue.number !== issue.number) continue;
    throw new OncelyError(
      'wrong_state',
      `Issue ${issue.number} is being worked on already. See it, or cancel it: oncely show ${execution.id}`,
    );
  }
}

/** The tracker's token, and the environments of today's caller. */
export async function secretsOfWork(
  backend: Backend,
  { target, agent, named }: WorkRequest,
): Promise<Record<string, string>> {
  const env = withoutGitRedirects(process.env);
  const environments: Environments = {
    agent: agentEnvironment(agent, env, named),
    plain: environmentFor(env, named).env,
  };
  return {
    ...(await secretsFor(target, targetContext(backend))),
    [ENVIRONMENTS]: JSON.stringify(environments),
  };
}

type WorkSettings = Omit<
  WorkRequest,
  'target' | 'issue' | 'repository' | 'base' | 'baseBranch' | 'branch' | 'worktree' | 'queue'
>;

async function wishesOf({ home }: Backend, options: WorkOptions): Promise<WorkSettings> {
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
  if (!program.includes('/') && !findProgram(program))
    throw refusal(`The agent's program, ${program}, is not on PATH. Install it first.`);
  if (verify !== undefined && !verify.trim()) throw refusal('--verify needs a command.');
  if (!Number.isInteger(rounds) || rounds < 1 || rounds > 20)
    throw refusal('Give --rounds as a number from 1 to 20.');
  if (named.some((name) => name.includes('=')))
    throw refusal('Give --env the name of a variable that is set.');
  checkProposal({ plans: ['any'], remindEvery });
  for (const channel of remindTo) await namedDestination(home, channel);
  const push = options.push || pullRequest ? (options.remote ?? 'origin') : undefined;
  const timeoutMs = parseDuration(options.timeout ?? '1h', '--timeout');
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

async function checkoutOf(
  git: Git,
  { push, pullRequest }: WorkSettings,
): Promise<Pick<WorkRequest, 'repository' | 'base' | 'baseBranch'>> {
  const [repository, base] = await Promise.all([
    git('rev-parse', '--show-toplevel'),
    git('rev-parse', '--verify', 'HEAD'),
  ]).catch((error: Error) => {
    throw refusal(`Run this in a git repository that has a commit. ${error.message}`);
  });
  const baseBranch = (await git('branch', '--show-current')) || null;
  if (pullRequest && !baseBranch)
    throw refusal('A pull request needs a branch to go onto. Check one out first.');
  if (push && !(await git('remote')).split('\n').includes(push))
    throw refusal(`The repository has no remote called ${push}. Name one with --remote.`);
  return { repository, base, baseBranch };
}

/** An earlier work's branch is never reused: this one would reset it. */
async function freeBranch(git: Git, number: number): Promise<string> {
  for (let count = 1; ; count++) {
    const branch = `oncely/issue-${number}${count > 1 ? `-${count}` : ''}`;
    if (!(await succeeds(git('show-ref', branch)))) return branch;
  }
}
