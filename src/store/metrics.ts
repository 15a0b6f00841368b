/**
 * Publishes measurements on a Node.js diagnostics channel. A worker that exports metrics subscribes to that channel.
 * Without a subscriber, measuring costs nothing.
 */
import { channel } from 'node:diagnostics_channel';

export const METRICS = {
  effects: { kind: 'counter', description: 'Sends, by receiver and outcome' },
  doubts: { kind: 'counter', description: 'Sends without an answer, and claims that were found lapsed' },
  reminder_lateness: { kind: 'milliseconds', description: "From a reminder's time to its delivery" },
  rate_limit_wait: { kind: 'milliseconds', description: "Waits for a tracker's rate limit" },
} as const;

export interface Measurement {
  name: keyof typeof METRICS;
  value: number;
  tags: Record<string, string>;
}

export const measurements = channel('oncely:measurement');

export function measure(name: Measurement['name'], value: number, tags: Measurement['tags']): void {
  measurements.publish({ name, value, tags });
}
