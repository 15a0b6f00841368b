import { setTimeout as sleep } from 'node:timers/promises';
import { measure } from '../../store/metrics.ts';
import { NotYet } from '../../store/once.ts';
import type { Store } from '../../store/store.ts';
import { TrackerNotes } from '../../store/tracker-notes.ts';
import type { WriteLimits } from './api.ts';

/**
 * The longest wait for which this process sleeps. For a longer one, NotYet is thrown, and a Temporal timer does the
 * waiting.
 */
export const LONGEST_SLEEP_MS = 2000;
const PAUSED = 'asks for a pause';
const HOUR_MS = 3600_000;
const LONGEST_BACKOFF_MS = 15 * 60_000;

/** Counts the failures and pauses since the last successful request. */
interface Backoff {
  count: number;
  pausedUntil: number;
}

/** Decides when one account may send its next request. Its state is in the store, so all runs share it. */
export class RateLimiter {
  readonly #store: Store;
  readonly #notes: TrackerNotes;
  readonly #name: string;
  readonly #limits: WriteLimits | undefined;
  #backingOff = false;

  constructor(store: Store, account: string, name: string, limits: WriteLimits | undefined) {
    this.#store = store;
    this.#notes = new TrackerNotes(store, account);
    this.#name = name;
    this.#limits = limits;
  }

  /** Sleeps through a short wait, and throws NotYet for a long one. */
  async wait(writes: boolean): Promise<void> {
    const { count, pausedUntil } = await this.#backoff();
    this.#backingOff = count > 0;
    if (pausedUntil > Date.now() + LONGEST_SLEEP_MS) throw this.#wait(PAUSED, pausedUntil);
    const at = writes && this.#limits ? await this.#reserve(this.#limits, pausedUntil) : pausedUntil;
    if (at > Date.now()) await sleep(at - Date.now());
  }

  async succeeded(): Promise<void> {
    if (!this.#backingOff) return;
    await this.#amend((backoff) => ({ ...backoff, count: 0 }));
  }

  /**
   * Records that the tracker asked for a pause. If it gave no length, the pause starts at a minute and doubles each
   * time.
   */
  async pause(lengthMs: number | undefined): Promise<NotYet> {
    const { pausedUntil } = await this.#amend(({ count, pausedUntil }) => ({
      count: count + 1,
      pausedUntil: Math.max(pausedUntil, Date.now() + (lengthMs ?? doubled(60_000, count))),
    }));
    return this.#wait(PAUSED, pausedUntil);
  }

  /** Records a failure, and returns the time at which to retry. Unlike `pause`, it does not delay other runs. */
  async failed(): Promise<number> {
    const { count } = await this.#amend((backoff) => ({ ...backoff, count: backoff.count + 1 }));
    return Date.now() + Math.min(doubled(250, count), 60_000);
  }

  async expectedEnd(writes: number): Promise<number | undefined> {
    if (!this.#limits) return undefined;
    const times = await this.#recentWrites();
    let end = Math.max(Date.now(), (await this.#backoff()).pausedUntil);
    for (let left = writes; left > 0; left--) {
      end = nextWriteTime(times, this.#limits, end);
      times.push(end);
    }
    return end;
  }

  #reserve(limits: WriteLimits, pausedUntil: number): Promise<number> {
    return this.#store.atomically(async () => {
      const times = await this.#recentWrites();
      const at = nextWriteTime(times, limits, Math.max(Date.now(), pausedUntil));
      if (at > Date.now() + LONGEST_SLEEP_MS) {
        const spent = times.length >= limits.writesPerHour;
        const rule = spent ? `${limits.writesPerHour} writes an hour` : 'one write at a time';
        throw this.#wait(`allows ${rule}`, at);
      }
      await this.#notes.write('writes', [...times, at]);
      return at;
    });
  }

  async #recentWrites(): Promise<number[]> {
    return ((await this.#notes.read<number[]>('writes')) ?? []).filter((at) => at > Date.now() - HOUR_MS);
  }

  async #backoff(): Promise<Backoff> {
    return (await this.#notes.read<Backoff>('trouble')) ?? { count: 0, pausedUntil: 0 };
  }

  #amend(change: (backoff: Backoff) => Backoff): Promise<Backoff> {
    return this.#store.atomically(async () => {
      const backoff = change(await this.#backoff());
      await this.#notes.write('trouble', backoff);
      return backoff;
    });
  }

  #wait(why: string, until: number): NotYet {
    measure('rate_limit_wait', until - Date.now(), { service: this.#name });
    return new NotYet(`${this.#name}'s rate limit ${why}`, until);
  }
}

function nextWriteTime(
  times: number[],
  { writeGapMs, writesPerHour }: WriteLimits,
  earliest: number,
): number {
  return Math.max(earliest, (times.at(-1) ?? 0) + writeGapMs, (times.at(-writesPerHour) ?? 0) + HOUR_MS);
}

function doubled(firstMs: number, count: number): number {
  return Math.min(firstMs * 2 ** count, LONGEST_BACKOFF_MS);
}
