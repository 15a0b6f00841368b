/** The last states that `oncely work` passes through. */
import { clearMerged } from '../git/clear-merged.ts';
import { identifyWrite } from '../issue-posts.ts';
import { amendWork } from '../record.ts';
import { done, type Handler, running } from './handler.ts';

/**
 * Closes the issue. This is needed even after a merge, because a tracker closes the issue only for a merge into its
 * default branch.
 */
export const closing: Handler<'closing'> = {
  step: () => running('finishing'),
  async conclude({ store, work, openTracker }) {
    const tracker = await openTracker();
    await tracker.close(identifyWrite(work, 'close'), work.request.issue.number);
    await amendWork(store, work.execution.id, { closed: true, log: 'The issue is closed' });
    if (work.details.merged) await clearMerged(store, tracker, work);
    return { event: done({}) };
  },
};

export const failed: Handler<'failed'> = {
  step: ({ reason, outOfRounds }) => ({
    status: { state: 'failed', progress: 'failed', error: { code: 'work_failed', message: reason } },
    post: outOfRounds && 'summary',
  }),
};

export const ended: Handler<'ended'> = {
  step: ({ outcome, progress }) => ({ status: { state: outcome, progress } }),
};
