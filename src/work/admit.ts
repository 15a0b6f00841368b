/** Stores a work. It needs no client, working folder or environment, so an activity can call it too. */
import { codeHostOf } from '../code-hosts/open.ts';
import { digest } from '../contracts/digest.ts';
import { badInput, OncelyError } from '../contracts/errors.ts';
import { hostQueue } from '../home/home.ts';
import { addSecrets, type Secrets } from '../home/secrets.ts';
import { addExecution, findExecution, type NewExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { openTracker } from '../trackers/open.ts';
import { applyOutcome } from './advance.ts';
import { gitIn } from './git/git.ts';
import { findStartPoint } from './git/start-point.ts';
import { worktreeOf } from './git/worktree.ts';
import {
  amendWork,
  liveWorks,
  parseEnvironments,
  type StoredWork,
  type WorkDetails,
  type WorkRequest,
  type WorkSettings,
} from './record.ts';
import { firstState } from './transition.ts';

/** All that a work needs besides its issue, as `buildTemplate` takes it from a caller. One template serves many issues. */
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
  template: WorkTemplate,
): Promise<void> {
  await storeWork(store, await draftWork(store, id, number, template), template.secrets);
}

/** The part of `admitWork` that asks the tracker and the remote. */
export async function draftWork(
  store: Store,
  id: string,
  number: number,
  { target, repository, settings, secrets }: WorkTemplate,
): Promise<NewExecution<WorkRequest>> {
  if (id.length > LONGEST_ID) throw badInput(`A work's ID may have up to ${LONGEST_ID} characters.`);
  const git = gitIn(repository, parseEnvironments(secrets).plain);
  const tracker = await openTracker(store, target, secrets);
  if (settings.pullRequest && !tracker.remote)
    throw badInput('The local tracker has no pull requests. Name a hosted one with --to.');
  await tracker.check();
  const { url, title, state } = await tracker.get(number);
  const first = await findExecution<Partial<WorkRequest>>(store, id);
  if (state === 'closed' && !first)
    throw new OncelyError('wrong_state', `Issue ${number} is closed. Reopen it first.`);

  const { open, ...start } = await findStartPoint(git, codeHostOf(tracker), number, settings);
  const request: WorkRequest = {
    ...settings,
    ...start,
    target,
    repository,
    issue: { number, url, title },
    worktree: worktreeOf(store.home, id),
    queue: await hostQueue(store.home),
  };
  const details: WorkDetails = {
    phase: 'setting up',
    current: { state: firstState(Boolean(open)), step: 0 },
    ...(open && {
      pullRequest: { number: open.number, url: open.url },
      commit: start.base,
      remoteCommit: start.base,
    }),
  };
  // What a preset runs may change with a release, and the request is still the same.
  const asked = { ...settings, agent: first?.request.agent ?? settings.agent };
  return {
    id,
    request,
    kind: 'work',
    summary: `#${number} ${title}`,
    requestDigest: digest(target, number, repository, asked),
    input: {},
    status: { state: 'running', progress: 'starting', details },
  };
}

/** The part of `admitWork` that may join a transaction. */
export function storeWork(store: Store, draft: NewExecution<WorkRequest>, secrets: Secrets): Promise<void> {
  return store.atomically(async () => {
    if (!(await addExecution(store, draft))) return;
    await requireSoleWork(store, draft.id, draft.request);
    await addSecrets(store.home, draft.id, secrets);
  });
}

/** Call it in the transaction that reopens a failed work. */
export async function prepareRetry(
  store: Store,
  work: StoredWork,
  secrets: Secrets,
  hint?: string,
): Promise<void> {
  const { id, error } = work.execution;
  await requireSoleWork(store, id, work.request);
  await addSecrets(store.home, id, secrets);
  await amendWork(store, id, { log: error?.message });
  await applyOutcome(store, work, {
    event: { type: 'retried', withHint: Boolean(hint) },
    followUpsBeforeRetry: work.details.followUps,
    hint: hint || work.details.hint,
    log: hint ? `Trying again, with the hint: ${hint}` : 'Trying again',
  });
}

async function requireSoleWork(store: Store, id: string, { target, issue }: WorkRequest): Promise<void> {
  for (const { execution, request } of await liveWorks(store)) {
    if (execution.id === id || request.target !== target || request.issue.number !== issue.number) continue;
    throw new OncelyError(
      'wrong_state',
      `Issue ${issue.number} is being worked on already. See it, or cancel it: oncely show ${execution.id}`,
    );
  }
}
