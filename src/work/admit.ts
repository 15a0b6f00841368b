/** Stores a work. It needs no client, working folder or environment, so an activity can call it too. */
import { join } from 'node:path';
import { digest } from '../contracts/digest.ts';
import { badInput, OncelyError } from '../contracts/errors.ts';
import { hostQueue } from '../home/home.ts';
import { addSecrets, type Secrets } from '../home/secrets.ts';
import { addExecution, findExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { openTracker } from '../trackers/open.ts';
import { type Git, gitIn, inRepository, succeeds } from './git.ts';
import {
  environmentsIn,
  liveWorks,
  type WorkDetails,
  type WorkRequest,
  type WorkSettings,
} from './record.ts';

/** All that a work needs besides its issue, as `templateOf` takes it from a caller. One template serves many issues. */
export interface WorkTemplate {
  target: string;
  /** The top folder of the user's checkout. */
  repository: string;
  settings: WorkSettings;
  /** The tracker's token and the environments. Keep them with `addSecrets`, never in the store or a history. */
  secrets: Secrets;
}

/** Its steps' IDs are longer. */
const LONGEST_ID = 160;

/** The caller then starts the workflow `work` under this ID. Throws NotYet if the tracker asks for time. */
export async function admitWork(
  store: Store,
  id: string,
  number: number,
  { target, repository, settings, secrets }: WorkTemplate,
): Promise<void> {
  if (id.length > LONGEST_ID) throw badInput(`A work's ID may have up to ${LONGEST_ID} characters.`);
  const git = gitIn(repository, environmentsIn(secrets).plain);
  const checkout = await checkoutOf(git, settings);
  const tracker = await openTracker(store, target, secrets);
  if (settings.pullRequest && !tracker.remote)
    throw badInput('The local tracker has no pull requests. Name a hosted one with --to.');
  await tracker.check();
  const { url, title, state } = await tracker.get(number);
  if (state === 'closed' && !(await findExecution(store, id)))
    throw new OncelyError('wrong_state', `Issue ${number} is closed. Reopen it first.`);

  const request: WorkRequest = {
    ...settings,
    ...checkout,
    target,
    repository,
    issue: { number, url, title },
    branch: await freeBranch(git, number),
    worktree: join(store.home.root, 'worktrees', id.replaceAll(':', '_')),
    queue: await hostQueue(store.home),
  };
  await store.atomically(async () => {
    const details: WorkDetails = { phase: 'setting up' };
    const added = await addExecution(store, {
      id,
      request,
      kind: 'work',
      summary: `#${number} ${title}`,
      requestDigest: digest(target, number, repository, settings),
      input: {},
      status: { state: 'running', progress: 'starting', details },
    });
    if (!added) return;
    await requireSoleWork(store, id, request);
    await addSecrets(store.home, id, secrets);
  });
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

async function checkoutOf(
  git: Git,
  { push, pullRequest }: WorkSettings,
): Promise<Pick<WorkRequest, 'base' | 'baseBranch'>> {
  const base = await inRepository(git('rev-parse', '--verify', 'HEAD'));
  const baseBranch = (await git('branch', '--show-current')) || null;
  if (pullRequest && !baseBranch)
    throw badInput('A pull request needs a branch to go onto. Check one out first.');
  if (push && !(await git('remote')).split('\n').includes(push))
    throw badInput(`The repository has no remote called ${push}. Name one with --remote.`);
  return { base, baseBranch };
}

/** An earlier work's branch is never reused: this one would reset it. */
async function freeBranch(git: Git, number: number): Promise<string> {
  for (let count = 1; ; count++) {
    const branch = `oncely/issue-${number}${count > 1 ? `-${count}` : ''}`;
    if (!(await succeeds(git('show-ref', branch)))) return branch;
  }
}
