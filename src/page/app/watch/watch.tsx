import type { VNode } from 'preact';
import { hasEnded } from '../../../contracts/execution.ts';
import type { Watch } from '../../../contracts/watch.ts';
import type { Seen } from '../../routes/executions.ts';
import { type Answerable, PauseOrResume } from '../parts/answers.tsx';
import { Facts, Time, withLocalTimes } from '../parts/labels.tsx';
import { usageText } from '../work/work.tsx';
import { Queue } from './queue.tsx';
import { Timeline } from './timeline.tsx';

export function WatchView({ seen, answering }: Answerable<Seen<Watch>>): VNode {
  const { used, limits, usage, lookedAt, digest } = seen;
  return (
    <>
      <Hold seen={seen} answering={answering} />
      <Facts
        rows={{
          Agent: seen.agent,
          'At once': `${used.atOnce} of ${limits.atOnce}`,
          'Open pull requests': `${used.pullRequests} of ${limits.pullRequests}`,
          'Works in 24 hours': `${used.worksPerDay} of ${limits.worksPerDay}`,
          'Cost in 24 hours':
            usage?.costUsd !== undefined && `$${used.costPerDay.toFixed(2)} of $${limits.costPerDay}`,
          'Cost in all': usage && usageText(usage),
          'Last poll': lookedAt && <Time at={lookedAt} />,
          'Next digest': digest && <Time at={digest.nextAt} />,
        }}
      />
      <Timeline works={seen.works} />
      <Queue queue={seen.queue} />
    </>
  );
}

/**
 * Shows the Pause or Resume button of `oncely watch`. If something keeps the watch from starting new jobs, it also
 * shows the reason.
 */
export function Hold({ seen: { hold, paused, state }, answering }: Answerable<Seen<Watch>>): VNode | null {
  if (hasEnded(state)) return null;
  return (
    <div class="hold">
      <PauseOrResume paused={paused} answering={answering} />
      {hold && hold.reason !== 'atOnce' && (
        <p class="notice warn">No work starts: {withLocalTimes(hold.message)}</p>
      )}
    </div>
  );
}
