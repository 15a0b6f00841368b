/** The state of a reminder, and the pure functions that change it. Times are milliseconds since 1970. */

import { wrongState } from './errors.ts';
import type { Status } from './execution.ts';
import { formatUtcTime } from './text.ts';

/** The delivery of one due reminder to one channel. */
export interface DueDelivery {
  channel: string;
  dueAt: number;
  late: boolean;
  missed: number;
  /** How many times `oncely retry` has asked for this delivery to be sent again. */
  round: number;
}

export interface ReminderState {
  next: number | null;
  /** How many times the reminder has fired so far. */
  fired: number;
  paused: boolean;
  /**
   * True if the reminder is due at `next` only because it was snoozed after it fired. That repeat is not counted in
   * `fired`.
   */
  again: boolean;
  /** The unfinished deliveries, which the next run of the workflow must complete. */
  sending: DueDelivery[];
}

/**
 * `dueAt` is the latest time at which the reminder was due. `missed` counts the earlier due times that were missed,
 * and `following` is the next due time after `dueAt`.
 */
export interface Occurrence {
  dueAt: number;
  missed: number;
  following: number | null;
}

/** The channels that only one particular machine can serve, and that machine's task queue. */
export interface HostChannels {
  queue: string;
  channels: string[];
}

export const LATE_MS = 2000;

/**
 * A delivery's activity is started this much early, and sleeps until the exact time. That hides the delay between a
 * Temporal timer firing and its activity starting.
 */
export const LEAD_MS = 300;

/**
 * Returns the idempotency key that the receiving service sees. It stays the same after `oncely retry`, so the service
 * can detect a repeat.
 */
export const deliveryKey = (id: string, { dueAt, channel }: Pick<DueDelivery, 'dueAt' | 'channel'>): string =>
  `${id}:${dueAt}:${channel}`;

/**
 * Returns the key under which oncely records a delivery, which is also the activity's ID. Each `oncely retry` changes
 * this key, so that the delivery can be sent again.
 */
export const effectKey = (id: string, delivery: DueDelivery): string =>
  deliveryKey(id, delivery) + (delivery.round > 0 ? `:${delivery.round}` : '');

export const begin = (next: number): ReminderState => ({
  next,
  fired: 0,
  paused: false,
  again: false,
  sending: [],
});

export function fire(
  reminder: ReminderState,
  { following }: Occurrence,
  count: number | undefined,
): ReminderState {
  const fired = reminder.fired + (reminder.again ? 0 : 1);
  return { ...reminder, fired, again: false, next: count !== undefined && fired >= count ? null : following };
}

/** Delays a reminder by `ms` if it has not fired yet. If it has, it fires again `ms` from now. */
export function snooze(reminder: ReminderState, now: number, ms: number): ReminderState {
  if (reminder.paused) throw wrongState('This reminder is paused. Resume it first.');
  const again = reminder.fired > 0;
  return { ...reminder, again, next: (again ? now : Math.max(now, reminder.next ?? now)) + ms };
}

export function pause(reminder: ReminderState): ReminderState {
  if (reminder.next === null) throw wrongState('This reminder has nothing left to pause.');
  return { ...reminder, paused: true };
}

/**
 * Unpauses a reminder. For a recurring reminder, pass its most recent due time as `latest`. Due times that passed
 * during the pause are then skipped.
 */
export function resume(reminder: ReminderState, now: number, latest?: Occurrence): ReminderState {
  const skips = reminder.paused && latest !== undefined && latest.dueAt <= now;
  return { ...reminder, paused: false, ...(skips && { next: latest.following, again: false }) };
}

export function toReminderStatus(reminder: ReminderState): Status {
  if (reminder.next === null || reminder.sending.some(({ round }) => round > 0))
    return { state: 'running', progress: 'sending', details: reminder };
  const progress = reminder.paused ? 'paused' : `due at ${formatUtcTime(reminder.next)}`;
  return { state: 'scheduled', progress, details: reminder };
}
