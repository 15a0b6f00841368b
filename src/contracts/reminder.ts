import type { Execution } from './execution.ts';

/** The `reminder` workflow's type and updates. `snooze` takes a duration such as "10m". */
export const REMINDER = {
  workflow: 'reminder',
  snooze: 'snooze',
  pause: 'pause',
  resume: 'resume',
  retry: 'retry',
} as const;

/** When a reminder is due. Give one of `in`, `at`, `every` and `cron`; `in` or `at` may also start an `every`. */
export interface Timing {
  /** A duration from now, such as `10m` or `1h30m`. */
  in?: string;
  /** ISO 8601, or English such as `tomorrow 9am`. A day without a time means 09:00. */
  at?: string;
  /** A duration of at least a second. Days and weeks keep the time of day when clocks change. */
  every?: string;
  /** Five fields, or six with seconds first. */
  cron?: string;
  /** An IANA zone. Default: the machine's. */
  tz?: string;
  /** Nothing is due after this. A day without a time includes that day. Default: no end. */
  until?: string;
  /** Ends after this many occurrences were sent; missed ones do not count. Default: no end. */
  count?: number;
}

/** What anybody may send, from the Web UI too: it names no program and no address. */
export interface ReminderInput extends Timing {
  text: string;
  /** The agent session whose inbox, and whose next `plan step`, gets it. */
  session?: string;
  /** `inbox`, `desktop`, or names under `channels` in config.json. Default: the inbox, if no other channel is given. */
  to?: string[];
}

export const WEBHOOK_FORMATS = ['json', 'slack', 'discord', 'ntfy'] as const;
export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number];

export type DeliveryState =
  /** It is being sent, or waits for another try. */
  | 'scheduled'
  | 'delivered'
  /** The receiver did not take it. */
  | 'failed'
  /** It was sent, and nobody can tell whether it arrived. */
  | 'unconfirmed'
  /** A cancel came first. */
  | 'cancelled';

/** One occurrence on one channel. */
export interface Delivery {
  key: string;
  channel: string;
  state: DeliveryState;
  dueAt: string;
  deliveredAt: string | null;
  late: boolean;
  /** How many earlier occurrences passed while nothing was running. */
  missed: number;
  reason: string | null;
}

export interface Reminder extends Execution {
  kind: 'reminder';
  text: string;
  session: string | null;
  channels: string[];
  zone: string;
  /** The next few times. */
  next: string[];
  paused: boolean;
  /** The newest 100, oldest first. */
  deliveries: Delivery[];
}

export interface InboxEntry {
  key: string;
  /** A `report` tells of a delivery that failed or is unconfirmed, or of a doubt about an effect of your own. */
  kind: 'reminder' | 'report';
  /** The reminder's ID, or the effect's. */
  reminder: string;
  session: string | null;
  text: string;
  /** The text came from a Temporal client with no access to the home. */
  untrusted?: true;
  dueAt: string;
  deliveredAt: string;
  late: boolean;
  missed: number;
}
