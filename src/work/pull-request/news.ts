/**
 * Reads what happened on the tracker while `oncely work` ran or waited. The issue may have been closed, and the pull
 * request may have been closed, merged or given new feedback.
 */

import type { Feedback, PullRequest } from '../../code-hosts/code-host.ts';
import { codeHostOf } from '../../code-hosts/open.ts';
import { shorten } from '../../contracts/text.ts';
import type { Store } from '../../store/store.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import { asData } from '../agent/prompts.ts';
import { openUsersGit } from '../git/credentials.ts';
import { contains, listRemoteBranches } from '../git/remote.ts';
import type { StoredWork } from '../record.ts';
import type { StateEvent } from '../state.ts';
import { yieldToRival } from './rivals.ts';

type Stop = Extract<StateEvent, { type: 'stopped' }>;

export interface News {
  stop?: Stop;
  feedback: Feedback[];
  /** The pull request cannot be merged until its base branch has been merged into it. */
  behind: boolean;
}

/**
 * The maximum number of comments and failed checks that the agent answers at one time. There is a limit because oncely's reply must
 * list them all in a hidden line. The rest are answered next time.
 */
const MOST_FEEDBACK = 100;
const FEEDBACK_LENGTH = 16_000;

export async function findStop(store: Store, tracker: Tracker, work: StoredWork): Promise<Stop | undefined> {
  return (await checkStillOpen(tracker, work)).stop ?? yieldToRival(store, tracker, work);
}

async function checkStillOpen(
  tracker: Tracker,
  { request, details }: StoredWork,
): Promise<{ stop?: Stop; pull?: PullRequest }> {
  // The issue is read before the pull request. In the other order, a merge between the two requests would look as if a
  // person had closed the issue.
  const { number, state } = await tracker.get(request.issue.number);
  const pull = details.pullRequest && (await codeHostOf(tracker)?.get(details.pullRequest.number));
  if (pull?.state === 'merged')
    return { stop: { type: 'stopped', reason: `pull request #${pull.number} is merged`, merged: true } };
  if (pull?.state === 'closed')
    return { stop: { type: 'stopped', reason: `pull request #${pull.number} was closed without a merge` } };
  if (state === 'closed' && !details.closed)
    return { stop: { type: 'stopped', reason: `issue #${number} was closed meanwhile` } };
  return { pull };
}

export async function readNews(store: Store, tracker: Tracker, work: StoredWork): Promise<News> {
  const { stop, pull } = await checkStillOpen(tracker, work);
  if (!pull) return { stop, feedback: [], behind: false };
  const feedback = ((await codeHostOf(tracker)?.unanswered(pull)) ?? [])
    .filter(({ fingerprint }) => !work.details.answered?.includes(fingerprint))
    .slice(0, MOST_FEEDBACK);
  return { feedback, behind: pull.behind && (await lacksBase(store, work)) };
}

/**
 * Asks git whether the branch really lacks the base's newest commit. A tracker can report a pull request as behind for
 * a while after it was updated.
 */
async function lacksBase(store: Store, work: StoredWork): Promise<boolean> {
  const { push: remote = '', baseBranch } = work.request;
  const git = await openUsersGit(store, work);
  const base = baseBranch && (await listRemoteBranches(git, remote, [baseBranch])).commits.get(baseBranch);
  return base ? !(await contains(git, work.details.commit ?? '', base)) : false;
}

/**
 * Formats feedback for the agent's prompt. A comment is from a person with write access or an app that the user has
 * named, so the agent may obey it. A check's output is marked as untrusted, since the code under test can print
 * anything.
 */
export function quoteFeedback({ author, text }: Feedback): string {
  const words = shorten(text, FEEDBACK_LENGTH);
  return author
    ? `## From ${author}\n\n${words}`
    : `## A check failed\n\n${asData('What it reports', words)}`;
}
