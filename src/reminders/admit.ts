/** Validates a request for a reminder, and builds the record that is stored for it. */

import { digest } from '../contracts/digest.ts';
import { badInput, wrongState } from '../contracts/errors.ts';
import { LIMITS, tooLarge } from '../contracts/limits.ts';
import { checkName } from '../contracts/plan.ts';
import type { ReminderInput } from '../contracts/reminder.ts';
import {
  begin,
  type HostChannels,
  type ReminderState,
  toReminderStatus,
} from '../contracts/reminder-state.ts';
import type { Home } from '../home/home.ts';
import {
  findExecution,
  type NewExecution,
  readExecution,
  type StoredExecution,
} from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { findWorkForSession } from '../store/work-sessions.ts';
import type { Destination } from './channels/destinations.ts';
import { namedDestination } from './channels/names.ts';
import { readTiming } from './schedule/read-timing.ts';
import type { Schedule } from './schedule/schedule.ts';

export interface ReminderRequest {
  text: string;
  /**
   * Set if the reminder was started directly through Temporal, not through oncely. Such a sender cannot prove that it
   * is the user.
   */
  untrusted?: true;
  session: string | null;
  schedule: Schedule;
  channels: string[];
  /**
   * The channels that were defined in the request, such as with `--webhook`. Other channels are looked up in the
   * settings at each delivery.
   */
  own: Record<string, Destination>;
  /**
   * The channels that only the user's own machine can deliver to, such as desktop notifications, and that machine's
   * task queue. It is set only if several machines share the database.
   */
  host?: HostChannels;
}

export type StoredReminder = StoredExecution<ReminderRequest, ReminderState>;

const WORDS = ['text', 'in', 'at', 'every', 'cron', 'tz', 'until', 'session'] as const;
export const INPUT_FIELDS: readonly string[] = [...WORDS, 'count', 'to'];

export async function readReminder(store: Store, id: string): Promise<StoredReminder> {
  const stored = await readExecution<ReminderRequest, ReminderState>(store, id);
  if (stored.execution.kind === 'reminder') return stored;
  throw wrongState(`${id} is a ${stored.execution.kind}, not a reminder.`);
}

export async function resolveDestination(
  home: Home,
  { own }: ReminderRequest,
  channel: string,
): Promise<Destination> {
  return (Object.hasOwn(own, channel) && own[channel]) || namedDestination(home, channel);
}

/**
 * Validates the input and returns the record to store. If the same request is already stored under this ID, this
 * returns undefined without checking the due time, which may have passed by now.
 */
export async function draftReminder(
  store: Store,
  id: string,
  input: ReminderInput,
  own: Record<string, Destination> = {},
): Promise<NewExecution<ReminderRequest> | undefined> {
  const now = Date.now();
  for (const field of WORDS) {
    if (input[field] !== undefined && typeof input[field] !== 'string')
      throw badInput(`Give "${field}" as text.`);
  }
  const { text } = input;
  if (!text?.trim()) throw badInput("Give the reminder's text.");
  if (Buffer.byteLength(text) > LIMITS.reminderBytes)
    throw tooLarge("The reminder's text", LIMITS.reminderBytes, 'Shorten it.');
  const session = input.session === undefined ? null : checkName('the session', input.session);
  const names = [input.to ?? []].flat().flatMap((list) => String(list).split(/\s*,\s*/));

  const requestDigest = digest(
    WORDS.map((field) => input[field]),
    input.count,
    names,
    Object.values(own).map((destination) => ({ ...destination, cwd: undefined })),
  );
  if ((await findExecution(store, id))?.requestDigest === requestDigest) return undefined;

  const schedule = await readTiming(input, now);
  const named = new Set(names.map((name) => name.trim().toLowerCase()));
  for (const name of named) {
    if (Object.hasOwn(own, name)) throw badInput(`Two channels are named "${name}". Leave out --to ${name}.`);
    await namedDestination(store.home, name);
  }
  const given = [...named, ...Object.keys(own)];
  const request = { text, session, schedule, own, channels: given.length > 0 ? given : ['inbox'] };
  const status = toReminderStatus(begin(schedule.first));
  const partOf = await findWorkForSession(store, session);
  return { id, kind: 'reminder', summary: text, session, partOf, requestDigest, input: {}, request, status };
}
