/**
 * The two states that announce a finished change. The first opens or updates the pull request, and the second
 * posts a summary on the issue.
 */

import { withVerdict } from '../../contracts/work.ts';
import { buildProof } from '../proof/verdict.ts';
import { findStop } from '../pull-request/news.ts';
import { openPullRequest, updatePullRequest } from '../pull-request/posts.ts';
import { withRepositoryLock, yieldToRival } from '../pull-request/rivals.ts';
import { done, type Handler, running } from './handler.ts';

export const publishing: Handler<'publishing'> = {
  step: () => running('finishing'),
  async conclude({ store, work, state: { change }, openTracker }) {
    if (work.details.pullRequest)
      return {
        event: done({}),
        ...(await updatePullRequest(store, await openTracker(), work, change.answering)),
      };
    if (!work.request.pullRequest) return { event: done({}) };
    // A rate limit can put hours between the push and this step, so the issue is checked once more.
    const tracker = await openTracker();
    return withRepositoryLock(work, async () => {
      const stop = await findStop(store, tracker, work);
      if (stop) return { event: stop };
      const opened = await openPullRequest(store, tracker, work);
      // A work on another checkout may have opened one at the same moment.
      const late = await yieldToRival(store, tracker, work);
      return late ? { event: late } : { event: done({}), ...opened };
    });
  },
};

export const postingSummary: Handler<'posting summary'> = {
  step: () => ({ post: 'summary', wait: { for: 'posts' } }),
  async conclude({ work: { request, details } }) {
    const { pullRequest, followUps = 0 } = details;
    const verdict = buildProof(details)?.verdict;
    const isIdle = request.continues && followUps === 0;
    const standing =
      verdict === 'doubtful'
        ? 'needs a look from you'
        : isIdle
          ? 'has no new feedback'
          : 'is ready for review';
    const progress = withVerdict(
      pullRequest ? `pull request #${pullRequest.number} ${standing}` : 'the change is committed',
      verdict,
    );
    return { event: done({ progress, pullRequest: pullRequest?.number ?? 0, followUps, verdict }) };
  },
};
