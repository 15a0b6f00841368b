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

/** Updates wait here until the workflow's loop takes them, so no two changes ever interleave. */
export class UpdateQueue {
  readonly #waiting: (() => Promise<void>)[] = [];

  get waiting(): boolean {
    return this.#waiting.length > 0;
  }

  /** For a handler. Settles once the loop has run `work`. */
  ask<T>(work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.push(() => work().then(resolve, (error: unknown) => reject(toRefusal(error))));
    });
  }

  async takeOne(): Promise<void> {
    await this.#waiting.shift()?.();
  }
}
