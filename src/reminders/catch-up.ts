import { fire, type ReminderState } from '../contracts/reminder-state.ts';
import { begunSince } from '../store/deliveries.ts';
import type { Store } from '../store/store.ts';
import type { StoredReminder } from './admit.ts';
import { recurs } from './schedule/schedule.ts';

/**
 * Returns the state from which a reminder's workflow continues. The workflow starts sending before it saves its state.
 * So if it was terminated or lost, the saved state may lack deliveries that had already begun. This adds those
 * deliveries to the state, so that they are finished and not sent twice.
 */
export async function recoverState(
  store: Store,
  { execution, request, details }: StoredReminder,
): Promise<ReminderState> {
  const { schedule, channels } = request;
  const begun = details.next === null ? [] : await begunSince(store, execution.id, details.next);
  const last = begun.at(-1);
  if (!last) return details;
  const occurrence = recurs(schedule)
    ? (await import('./schedule/occurrences.ts')).latestOccurrence(schedule, last.dueAt, last.dueAt)
    : { ...last, following: null };
  const untried = channels
    .filter((channel) => !begun.some((delivery) => delivery.channel === channel))
    .map((channel) => ({ ...last, channel, round: 0 }));
  return {
    ...fire(details, occurrence, schedule.count),
    sending: [...details.sending, ...begun, ...untried],
  };
}
