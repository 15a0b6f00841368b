import { updateBranch } from '../git/merge.ts';
import { findStop } from '../pull-request/news.ts';
import { done, type Handler, running } from './handler.ts';

export const updating: Handler<'updating'> = {
  step: () => running('updating'),
  async conclude({ store, work, state: { change }, openTracker }) {
    const stop = await findStop(store, await openTracker(), work);
    if (stop) return { event: stop };
    const { update, ...facts } = await updateBranch(store, work, change.baseMerges);
    // After a force-push the agent answers the feedback again, so its earlier summary no longer holds.
    const summary = update.rewritten && change.answering ? undefined : work.details.summary;
    return { ...facts, summary, event: done(update) };
  },
};
