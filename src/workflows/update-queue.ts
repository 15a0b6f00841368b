import { problemOf } from '../contracts/errors.ts';
import { refusal } from './report.ts';

/** Updates wait here until the workflow's loop takes them, so no two changes ever interleave. */
export class UpdateQueue {
  readonly #waiting: (() => Promise<void>)[] = [];

  get waiting(): boolean {
    return this.#waiting.length > 0;
  }

  /** For a handler. Settles once the loop has run `work`. */
  ask<T>(work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.push(() =>
        work().then(resolve, (error: unknown) => {
          const { code, message } = problemOf(error);
          reject(refusal(code, message));
        }),
      );
    });
  }

  async takeOne(): Promise<void> {
    await this.#waiting.shift()?.();
  }
}
