/** What people did meanwhile: whether the work is still wanted, and what its pull request asks of it. */

import type { Feedback, PullRequest } from '../../code-hosts/code-host.ts';
import { codeHostOf } from '../../code-hosts/open.ts';
import { shorten } from '../../contracts/text.ts';
import type { Store } from '../../store/store.ts';
import type { Tracker } from '../../trackers/tracker.ts';
import { asData } from '../agent/prompts.ts';
import { branchesOf } from '../git/branch.ts';
import { contains, listRemoteBranches } from '../git/remote.ts';
import { findOpenPullRequest } from '../git/start-point.ts';
import { openGit } from '../git/worktree.ts';
import type { StoredWork } from '../record.ts';
import type { StateEvent } from '../state.ts';

type Stop = Extract<StateEvent, { type: 'stopped' }>;

export interface News {
  stop?: Stop;
  feedback: Feedback[];
  /** The pull request cannot be merged until it has taken in its base. */
  behind: boolean;
}

/** The rest waits for the next follow-up. An answer's marker has room for these. */
const MOST_FEEDBACK = 100;
const FEEDBACK_LENGTH = 16_000;

export async function findStop(store: Store, tracker: Tracker, work: StoredWork): Promise<Stop | undefined> {
  const { stop } = await standingOf(tracker, work);
  const { push: remote, issue } = work.request;
  const { pullRequest, pushed, commit } = work.details;
  if (stop || !remote || !commit || pullRequest || pushed || !codeHostOf(tracker)) return stop;
  // Another machine may have been quicker.
  const branches = await listRemoteBranches(await openGit(store, work), remote, branchesOf(issue.number));
  const other = await findOpenPullRequest(codeHostOf(tracker), issue.number, branches);
  return (
    other && {
      type: 'stopped',
      reason: `pull request #${other.number} was opened for it meanwhile; a new work continues that`,
    }
  );
}

async function standingOf(
  tracker: Tracker,
  { request, details }: StoredWork,
): Promise<{ stop?: Stop; pull?: PullRequest }> {
  // The issue first: a merge between the two requests closes it, and must not pass for a person's doing.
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
  const { stop, pull } = await standingOf(tracker, work);
  if (!pull) return { stop, feedback: [], behind: false };
  const feedback = ((await codeHostOf(tracker)?.unanswered(pull)) ?? [])
    .filter(({ fingerprint }) => !work.details.answered?.includes(fingerprint))
    .slice(0, MOST_FEEDBACK);
  return { feedback, behind: pull.behind && (await lacksBase(store, work)) };
}

/** A tracker goes on saying that a pull request is behind for a while after the push that cured it. */
async function lacksBase(store: Store, work: StoredWork): Promise<boolean> {
  const { push: remote = '', baseBranch } = work.request;
  const git = await openGit(store, work);
  const base = baseBranch && (await listRemoteBranches(git, remote, [baseBranch])).commits.get(baseBranch);
  return base ? !(await contains(git, work.details.commit ?? '', base)) : false;
}

/** People with write access may steer the agent. A check prints whatever the code makes it print. */
export function quoteFeedback({ author, text }: Feedback): string {
  const words = shorten(text, FEEDBACK_LENGTH);
  return author
    ? `## From ${author}\n\n${words}`
    : `## A check failed\n\n${asData('What it reports', words)}`;
}
