/** The types for running your own side effects once, with `oncely.once` or `oncely/activity`. */
import type { Execution } from './execution.ts';

/** The argument of the function that performs the side effect. */
export interface Attempt {
  /** The effect's key. Send it to the receiving service as an idempotency key, or as a value to search for later. */
  key: string;
  /**
   * This aborts at the timeout. Pass it to your request, because after the timeout oncely may let another attempt run.
   */
  signal: AbortSignal;
}

export interface OnceTiming {
  /** How long one attempt may take, as a duration. Default: 30s, or an activity's start-to-close timeout. */
  timeout?: string;
  /**
   * How long oncely assumes that a request may still reach the service after the attempt gave up on it. Default: 2s.
   */
  settle?: string;
  /**
   * The text that `oncely list` shows if the effect's outcome is unknown. Default: the key, or an activity's type and
   * workflow ID.
   */
  summary?: string;
}

/** The kind of service that receives the effect. It decides what oncely does when an attempt's outcome is unknown. */
export type Receiver<Find> =
  /**
   * Use one of these if the receiving service cannot be asked whether the effect happened. With `blind`, the default,
   * oncely never sends the effect twice. Use `keyed` if the service ignores a repeated idempotency key. oncely may
   * then send the effect again.
   */
  | { receiver?: 'blind' | 'keyed'; find?: undefined }
  /**
   * With `searchable`, you supply a function `find`, which oncely calls before sending the effect again. If the effect
   * happened, `find` must return its result. If it certainly did not, `find` must return undefined, null or false.
   */
  | { receiver: 'searchable'; find: Find };

type Absent = undefined | null | false;

export type Found<Result> = Result | Absent | Promise<Result | Absent>;

export type OnceOptions<Result = unknown> = OnceTiming & Receiver<(effect: { key: string }) => Found<Result>>;

/**
 * Throw this when it is certain that the effect did not happen, such as after a refused connection. Any other error
 * means that the outcome is unknown.
 */
export class NotSent extends Error {
  override readonly name = 'NotSent';
}

/** One of your own effects whose outcome is or was unknown. Effects that simply succeeded are not listed. */
export interface OwnEffect extends Execution {
  kind: 'effect';
  key: string;
  receiver: 'blind' | 'keyed' | 'searchable';
}
