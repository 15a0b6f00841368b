import type { Execution } from './execution.ts';

/** The `reminder` workflow's type and updates. `snooze` takes a duration such as "10m". */
export const REMINDER = {
  workflow: 'reminder',
  snooze: 'snooze',
  pause: 'pause',
  resume: 'resume',
  retry: 'retry',
} as const;

/**
 * When a reminder is due. Give one of `in`, `at`, `every` and `cron`. `in` or `at` can also be combined with `every`,
 * to set the first time.
 */
export interface Timing {
  /** A duration from now, such as `10m` or `1h30m`. */
  in?: string;
  /** A time in ISO 8601, or in English such as `tomorrow 9am`. A day without a time means 09:00. */
  at?: string;
  /**
   * The interval between repeats, of at least a second. Days and weeks keep the local time of day when daylight saving
   * changes.
   */
  every?: string;
  /** A cron expression with five fields, or six with the seconds first. */
  cron?: string;
  /** An IANA time zone, such as `Europe/Berlin`. Default: the machine's. */
  tz?: string;
  /** The reminder stops repeating after this time. A day without a time includes that whole day. Default: no end. */
  until?: string;
  /** The reminder ends after it has fired this many times. Missed times do not count. Default: no end. */
  count?: number;
}

/** The input of the `reminder` workflow. Any Temporal client may send it, so it cannot name a command or a URL. */
export interface ReminderInput extends Timing {
  text: string;
  /**
   * The name of the agent session that the reminder is for. The agent gets the reminder the next time it calls `plan
   * step`.
   */
  session?: string;
  /**
   * The channels to send to: `inbox`, `desktop`, or names under `channels` in config.json. Default: the inbox, if no
   * other channel is given.
   */
  to?: string[];
}

export const WEBHOOK_FORMATS = ['json', 'slack', 'discord', 'ntfy'] as const;
export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number];

export type DeliveryState =
  /** The delivery is being sent, or is waiting for a retry. */
  | 'scheduled'
  | 'delivered'
  /** The receiver did not accept the delivery. */
  | 'failed'
  /** The delivery was sent, but it is unknown whether it arrived. */
  | 'unconfirmed'
  /** The reminder was cancelled before this delivery was sent. */
  | 'cancelled';

/** The delivery of a reminder to one channel, for one of its due times. */
export interface Delivery {
  key: string;
  channel: string;
  state: DeliveryState;
  dueAt: string;
  deliveredAt: string | null;
  late: boolean;
  /** How many earlier due times were missed because oncely was not running. */
  missed: number;
  reason: string | null;
}

export interface Reminder extends Execution {
  kind: 'reminder';
  text: string;
  session: string | null;
  channels: string[];
  zone: string;
  /** The next few times at which the reminder is due, in ISO 8601. */
  next: string[];
  paused: boolean;
  /** The latest 100 deliveries, oldest first. */
  deliveries: Delivery[];
}

export interface InboxEntry {
  key: string;
  /**
   * A `report` is a notice from oncely itself, such as that a delivery failed or that an effect's outcome is unknown.
   */
  kind: 'reminder' | 'report';
  /**
   * If `kind` is `reminder`, this is the reminder's ID. If `kind` is `report`, it is the ID of the execution that the
   * notice is about.
   */
  reminder: string;
  session: string | null;
  text: string;
  /** True if the text was sent directly to Temporal, bypassing oncely. Such a sender cannot be verified as the user. */
  untrusted?: true;
  dueAt: string;
  deliveredAt: string;
  late: boolean;
  missed: number;
}
