/**
 * Releases 0.1.0 and 0.2.0 stored no state for a work, only the fields below. This file derives the state from them.
 *
 * It is not a migration of the store, since the old release's worker may still be running when a newer command
 * migrates the store, and it needs those fields until it is stopped.
 */
import { readSession } from '../plans/read.ts';
import { findExecution, type StoredExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { sessionOf } from '../store/work-sessions.ts';
import { buildCommandId, type CommandName } from './commands.ts';
import type { Current, StoredWork, WorkDetails } from './record.ts';
import { type Change, type Conflict, TASKS, type WorkState } from './state.ts';

interface EarlierDetails extends WorkDetails {
  /** The IDs of the finished commands whose results have already been saved in the other fields. */
  taken?: string[];
  unprepared?: boolean;
  setupDue?: boolean;
  feedback?: string;
  roundsUsed?: number;
  /** The last commit that passed the verification. */
  verified?: string;
  approved?: boolean;
  updateFirst?: boolean;
  updates?: number;
  conflict?: Conflict & { tries: number };
  answering?: Change['answering'];
}

type EarlierCommand = Extract<
  CommandName,
  'setup' | 'diagnose' | 'plan' | 'implement' | 'verify' | 'review' | 'push'
>;
type LastCommand = { name: EarlierCommand; count: number } & StoredExecution['execution'];

export async function deriveCurrent(store: Store, work: StoredWork): Promise<Current> {
  const details: EarlierDetails = work.details;
  const last = await findLastCommand(store, work);
  const open = last && !details.taken?.includes(last.id) ? last : undefined;
  const state =
    details.planText === undefined && !work.request.continues
      ? await deriveBeforeChoice(store, work, open)
      : deriveAfterChoice(work, open);
  if (details.unprepared) return { step: 0, state: { name: 'copying files', next: state } };
  if (details.resumesAt)
    return { step: 0, state: { name: 'at usage limit', until: Date.parse(details.resumesAt), next: state } };
  const needsSetup = details.setupDue && !details.conflict && !details.updateFirst;
  const first: WorkState = needsSetup ? { name: 'setting up', next: state } : state;
  return {
    step: 0,
    state: first,
    command: open && STATES[open.name].includes(first.name) ? open.id : undefined,
  };
}

/** The states that run each kind of command. */
const STATES: Record<EarlierCommand, WorkState['name'][]> = {
  setup: ['setting up'],
  diagnose: ['diagnosing'],
  plan: ['planning'],
  implement: ['implementing', 'resolving conflicts'],
  verify: ['verifying'],
  review: ['reviewing'],
  push: ['pushing'],
};

async function deriveBeforeChoice(store: Store, work: StoredWork, open?: LastCommand): Promise<WorkState> {
  const { diagnosis, feedback: revision }: EarlierDetails = work.details;
  if (diagnosis === undefined) return { name: 'diagnosing' };
  const { proposal } = await readSession(store, sessionOf(work.execution.id));
  const isProposed = open?.name === 'plan' && proposal && proposal.proposedAt >= open.createdAt;
  if (!isProposed) return { name: 'planning', revision };
  return { name: 'choosing', version: proposal.version, plans: proposal.plans.length, revision };
}

function deriveAfterChoice(
  { execution, request, details: stored }: StoredWork,
  open?: LastCommand,
): WorkState {
  const details: EarlierDetails = { ...stored };
  const { commit, verification, conflict, phase, pullRequest, followUps = 0 } = details;
  if (commit && details.roundsUsed === undefined && !request.continues) {
    // Release 0.1.0 did not store `roundsUsed` or `verified`, so they are worked out from the phase and the last
    // command.
    const implementing = phase === 'implementing' && open?.name === 'implement';
    details.roundsUsed = implementing
      ? open.count - 1
      : open?.name === 'push'
        ? verification?.rounds
        : open?.count;
    details.verified = verification?.passed && !implementing ? commit : undefined;
    if (implementing) details.feedback ??= '';
    else if (phase === 'verifying') details.feedback = undefined;
  }
  const { feedback, answering, roundsUsed = 0, updates = 0 } = details;
  const isDue = {
    update: details.updateFirst,
    setup: details.setupDue && (conflict || details.updateFirst),
    implement: !commit || feedback !== undefined,
    verify: request.verify && (conflict || details.verified !== commit),
    review: request.reviewer && !details.approved,
  };
  const todo = TASKS.filter((task) => isDue[task]);
  const change: Change = { todo, rounds: roundsUsed, baseMerges: updates, feedback, answering };
  if (details.merged) return { name: 'closing', progress: `pull request #${pullRequest?.number} is merged` };
  if (conflict) return { name: 'resolving conflicts', change, conflict, tries: conflict.tries };
  if (isDue.update) return { name: 'updating', change };
  if (isDue.implement && roundsUsed >= request.rounds) {
    const reason = `The change has used all its rounds. For more: oncely retry ${execution.id}`;
    return { name: 'failed', next: { name: 'implementing', change }, reason, outOfRounds: true };
  }
  if (isDue.implement) return { name: 'implementing', change };
  if (isDue.verify) return { name: 'verifying', change, awaitsEarlier: open?.name === 'verify' };
  if (isDue.review) return { name: 'reviewing', change };
  if (open?.name === 'push') return { name: 'pushing', change };
  if (phase === 'awaiting merge' && pullRequest)
    return { name: phase, pullRequest: pullRequest.number, followUps };
  return { name: request.push && details.remoteCommit !== commit ? 'updating' : 'publishing', change };
}

/** Finds the last command that the work has started since its latest retry. */
async function findLastCommand(store: Store, work: StoredWork): Promise<LastCommand | undefined> {
  let last: LastCommand | undefined;
  for (const name of Object.keys(STATES) as EarlierCommand[]) {
    for (let count = 1; ; count++) {
      const { execution } = (await findExecution(store, buildCommandId(work, name, count))) ?? {};
      if (!execution) break;
      if (execution.createdAt >= (last?.createdAt ?? '')) last = { ...execution, name, count };
    }
  }
  return last;
}
