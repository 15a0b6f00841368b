import { fire, type ReminderState } from '../contracts/reminder-state.ts';
import { begunSince } from '../store/deliveries.ts';
import type { Store } from '../store/store.ts';
import type { StoredReminder } from './admit.ts';
import { recurs } from './schedule/schedule.ts';

/**
 * The state that a workflow goes on from. An occurrence is sent before it is saved, so a workflow that was
 * terminated or lost may have begun one more than its state says. That one counts, and is seen to its end.
 */
export async function caughtUp(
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
