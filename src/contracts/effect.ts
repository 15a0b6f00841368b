/** The user's own effects, for `oncely.once` and `oncely/activity`. */
import type { Execution } from './execution.ts';

/** What the function that causes an effect is told. */
export interface Attempt {
  /** Hand it to the receiver, as an idempotency key or as something to search for. */
  key: string;
  /** Aborts when the timeout is up. Pass it to your request: after that, a doubt may be settled without you. */
  signal: AbortSignal;
}

export interface OnceTiming {
  /** How long a send may take, as a duration. Default: 30s, and for an activity its start-to-close timeout. */
  timeout?: string;
  /** How long a request may still land after its sender gave up. Default: 2s. */
  settle?: string;
  /** What `oncely list` shows if there is a doubt. Default: the key, or an activity's type and workflow. */
  summary?: string;
}

/** What may be done after a doubt. */
export type Receiver<Find> =
  /** `blind`, the default, is never sent to twice. `keyed` drops a key that it has seen, so it is sent to again. */
  | { receiver?: 'blind' | 'keyed'; find?: undefined }
  /** `find` asks the receiver for the effect. It gives the result, or undefined, null or false if the effect is certainly absent. */
  | { receiver: 'searchable'; find: Find };

type Absent = undefined | null | false;

export type Found<Result> = Result | Absent | Promise<Result | Absent>;

export type OnceOptions<Result = unknown> = OnceTiming & Receiver<(effect: { key: string }) => Found<Result>>;

/** Throw it with proof that nothing was done, such as a refused connection. Any other error is a doubt. */
export class NotSent extends Error {
  override readonly name = 'NotSent';
}

/** An effect of the user's own that is in doubt, or was. One that went well is not listed. */
export interface OwnEffect extends Execution {
  kind: 'effect';
  key: string;
  receiver: 'blind' | 'keyed' | 'searchable';
}
