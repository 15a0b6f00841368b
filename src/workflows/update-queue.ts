import { problemOf } from '../contracts/errors.ts';
import { refusal } from './report.ts';

function toRefusal(error: unknown): Error {
  const { code, message } = problemOf(error);
  return refusal(code, message);
}

/** Runs `check` inside an update's validator. If it throws, the sender gets oncely's error code, and the history stays unchanged. */
export function validate(check: () => unknown): void {
  try {
    check();
  } catch (error) {
    throw toRefusal(error);
  }
}

/** A queue of Temporal updates. The workflow's main loop runs them one at a time, so their changes never interleave. */
export class UpdateQueue {
  readonly #waiting: (() => Promise<void>)[] = [];

  get waiting(): boolean {
    return this.#waiting.length > 0;
  }

  /** An update handler calls this to queue `work`. The promise settles when the main loop has run it. */
  ask<T>(work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.push(() => work().then(resolve, (error: unknown) => reject(toRefusal(error))));
    });
  }

  async takeOne(): Promise<void> {
    await this.#waiting.shift()?.();
  }
}
