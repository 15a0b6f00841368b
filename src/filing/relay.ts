/**
 * Keeps a hosted tracker busy without changing the order. While one finding's request is under way the next
 * is prepared and claimed, and it is sent the moment that the answer comes, before that answer is recorded.
 */
import { setImmediate as breathe } from 'node:timers/promises';
import type { Turn } from '../trackers/tracker.ts';

export interface Leg {
  /** Settles when every earlier finding is wholly done, and rejects if one has to wait. */
  earlier: Promise<void>;
  /** For a finding that is a single write. */
  turn: Omit<Turn, 'prepare'>;
}

export class Relay {
  #done: Promise<void> = Promise.resolve();
  #answered: Promise<void> = Promise.resolve();

  /** Returns once `work` is sending or is done. Throws if it, or earlier work, has thrown. */
  async run(work: (leg: Leg) => Promise<void>): Promise<void> {
    const [earlier, earlierAnswered] = [this.#done, this.#answered];
    const [sending, answered] = [new Latch(), new Latch()];
    const turn: Leg['turn'] = {
      async wait() {
        await earlierAnswered;
        sending.open();
      },
      async answered() {
        answered.open();
        await letItOut();
      },
    };
    const own = work({ earlier, turn });
    this.#done = Promise.allSettled([earlier, own])
      .then(() => earlier)
      .then(() => own);
    this.#answered = Promise.race([answered.opened, this.#done]);
    this.#answered.catch(() => {});
    await Promise.race([sending.opened.then(letItOut), this.#done]);
  }

  /** Waits for all work, and throws the first error. */
  drain(): Promise<void> {
    return this.#done;
  }
}

/** The store's syncs block the event loop, and undici takes two turns of it to put a request on a kept connection. */
async function letItOut(): Promise<void> {
  for (let turn = 0; turn < 3; turn++) await breathe();
}

class Latch {
  open!: () => void;
  readonly opened = new Promise<void>((resolve) => {
    this.open = resolve;
  });
}
