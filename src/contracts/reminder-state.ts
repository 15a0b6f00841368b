/** How far a reminder has come, and every change to that. Times are milliseconds since 1970. */
import { OncelyError } from './errors.ts';
import type { Status } from './execution.ts';

/** One occurrence on its way to one channel. */
export interface DueDelivery {
  channel: string;
  dueAt: number;
  late: boolean;
  missed: number;
  /** How often `oncely retry` asked for it again. */
  round: number;
}

export interface ReminderState {
  next: number | null;
  /** Occurrences sent so far. */
  fired: number;
  paused: boolean;
  /** `next` repeats a snoozed occurrence, so it does not count. */
  again: boolean;
  /** What a new run of the workflow must see to its end. */
  sending: DueDelivery[];
}

/** The latest occurrence that is due, how many earlier ones were missed, and the one after it. */
export interface Occurrence {
  dueAt: number;
  missed: number;
  following: number | null;
}

/** Channels that are served from one machine's own task queue. */
export interface HostChannels {
  queue: string;
  channels: string[];
}

export const LATE_MS = 2000;

/**
 * A delivery starts this much early and waits out the rest itself. That hides what lies between a timer and
 * its activity: a workflow task, and often a replay.
 */
export const LEAD_MS = 300;

/** What a receiver sees. A retry keeps it, so that an idempotent receiver can tell. */
export const deliveryKey = (id: string, { dueAt, channel }: Pick<DueDelivery, 'dueAt' | 'channel'>): string =>
  `${id}:${dueAt}:${channel}`;

/** The key in the ledger, and the activity's ID. A retry is a new effect. */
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

/** Puts off a reminder that has not come yet, and brings back one that has. */
export function snooze(reminder: ReminderState, now: number, ms: number): ReminderState {
  if (reminder.paused) throw new OncelyError('wrong_state', 'This reminder is paused. Resume it first.');
  const again = reminder.fired > 0;
  return { ...reminder, again, next: (again ? now : Math.max(now, reminder.next ?? now)) + ms };
}

export function pause(reminder: ReminderState): ReminderState {
  if (reminder.next === null)
    throw new OncelyError('wrong_state', 'This reminder has nothing left to pause.');
  return { ...reminder, paused: true };
}

/** A recurring reminder passes its latest occurrence, to skip what fell into the pause. */
export function resume(reminder: ReminderState, now: number, latest?: Occurrence): ReminderState {
  const skips = reminder.paused && latest !== undefined && latest.dueAt <= now;
  return { ...reminder, paused: false, ...(skips && { next: latest.following, again: false }) };
}

export function statusOf(reminder: ReminderState): Status {
  if (reminder.next === null || reminder.sending.some(({ round }) => round > 0))
    return { state: 'running', progress: 'sending', details: reminder };
  const progress = reminder.paused
    ? 'paused'
    : `due at ${new Date(reminder.next).toISOString().slice(0, 19)}Z`;
  return { state: 'scheduled', progress, details: reminder };
}
