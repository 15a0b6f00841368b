/** What a change needs next, until it is verified and, if that was asked for, pushed. It reads no clock and no store. */
import { OncelyError } from '../contracts/errors.ts';
import { plural } from '../contracts/text.ts';
import type { Phase } from '../contracts/work.ts';
import { type Amendment, openStepOf, type StoredWork } from './record.ts';

export type Need = 'setup' | 'implement' | 'verify' | 'review' | 'update' | 'push';

/** Gives undefined for a change that is ready. Throws `work_failed` if the agent has used up its rounds. */
export function needOf({ execution, request, details }: StoredWork): Need | undefined {
  const { commit, conflict, verification, roundsUsed = 0 } = details;
  const round = (used: number, trouble: string): Need => {
    if (used < request.rounds) return 'implement';
    const advice = `For more rounds: oncely retry ${execution.id}`;
    throw new OncelyError('work_failed', `${trouble} after ${plural(request.rounds, 'round')}. ${advice}`);
  };

  if (conflict) return round(conflict.tries, `The conflicts with ${conflict.branch} remain`);
  if (details.updateFirst) return 'update';
  if (details.setupDue) return 'setup';
  if (!commit || details.feedback !== undefined) {
    const failing = verification?.passed === false;
    return round(roundsUsed, failing ? 'The verification still fails' : 'The reviewer still objects');
  }
  if (request.verify && details.verified !== commit) return 'verify';
  if (request.reviewer && !details.approved) return 'review';
  if (request.push && details.upToDate !== commit) return 'update';
  if (request.push && details.remoteCommit !== commit) return 'push';
  return undefined;
}

/** What a work that enters this phase says of itself. */
export function progressOf(phase: Phase, { request, details }: StoredWork): string {
  const { setup, setupDue, conflict, roundsUsed } = details;
  if (phase === 'choosing') return 'waiting for a plan to be chosen';
  if (phase === 'setting up' && setupDue && setup?.guessed)
    return `setting up with \`${setup.command}\`, as a guess`;
  if (phase !== 'implementing') return phase;
  if (conflict) return `resolving conflicts with ${conflict.branch}`;
  return roundsUsed ? `implementing, round ${roundsUsed + 1} of ${request.rounds}` : phase;
}

/** A retry has all its rounds and follow-ups again, and looks at the remote anew. A hint sends the agent back to work. */
export function retried({ details }: StoredWork, hint: string | undefined): Amendment {
  const { commit, conflict, feedback, followUps } = details;
  return {
    takes: openStepOf(details),
    roundsUsed: 0,
    updates: 0,
    upToDate: undefined,
    followUpsBeforeRetry: followUps,
    conflict: conflict && { ...conflict, tries: 0 },
    ...(hint && { hint, feedback: feedback ?? (commit && '') }),
    tell: hint ? `Trying again, with the hint: ${hint}` : 'Trying again',
  };
}
