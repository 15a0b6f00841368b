/**
 * Notices another home that files the same findings at this moment. A gap in the issue numbers is somebody
 * else's work. If that holds the finding just filed, this home is behind, and lets the other go first.
 */
import { randomInt } from 'node:crypto';
import { lastMirroredNumber } from '../../store/mirror-rows.ts';
import { NotYet } from '../../store/once.ts';
import { type Connection, FOR_THIS_RUN } from './connection.ts';
import type { Mirror } from './mirror.ts';
import { TWINS_POSSIBLE } from './write-once.ts';

/** The numbers in the latest gap, until they have been read. */
const GAP = 'gap';
/** These are read one by one, since a listing may lag behind. */
const GAP_READ = 5;
const YIELDING = `${FOR_THIS_RUN}yielding`;
/** Longer than most findings take. It varies, so that two homes that both yield do not go on together. */
const PAUSE_MS = [3000, 6000] as const;

export class OtherWriter {
  readonly #connection: Connection;
  readonly #mirror: Mirror;

  constructor(connection: Connection, mirror: Mirror) {
    this.#connection = connection;
    this.#mirror = mirror;
  }

  /** Call it before the new issue `number` enters the mirror. */
  async noteGapBelow(number: number): Promise<void> {
    const { store, target, notes } = this.#connection;
    const length = Math.min(number - 1 - (await lastMirroredNumber(store, target)), GAP_READ);
    if (length <= 0) return;
    await notes.write(TWINS_POSSIBLE, Date.now());
    await notes.write(
      GAP,
      Array.from({ length }, (_, back) => number - 1 - back),
    );
  }

  /** The older issue of which `number`, made by the write `key`, is a twin. */
  async originalOf(key: string, number: number): Promise<{ number: number; url: string } | undefined> {
    const { notes } = this.#connection;
    const gap = await notes.read<number[]>(GAP);
    if (gap) {
      if (gap.length === GAP_READ) await this.#mirror.refreshIssues();
      for (const unseen of gap) await this.#mirror.fetch(unseen);
      await notes.forget(GAP);
    }
    const made = (await this.#mirror.madeBy(key)).filter(({ comment }) => !comment);
    // A twin that is closed already has no marker.
    const own = made.find((issue) => issue.number === number);
    const original = made.find((issue) => issue.number < number && (!own || issue.likeness === own.likeness));
    if (original) await notes.write(YIELDING, true);
    return original && { number: original.number, url: original.url };
  }

  /** While this home yields, it throws NotYet to give the other one pause in which to make the write `key`. */
  async letGoFirst(key: string): Promise<void> {
    const { notes } = this.#connection;
    const isMade = async (): Promise<boolean> => (await this.#mirror.madeBy(key)).length > 0;
    if (!(await notes.read(YIELDING)) || (await isMade())) return;
    const until = await notes.recall(`${YIELDING}/${key}`, async () => Date.now() + randomInt(...PAUSE_MS));
    if (Date.now() < until) throw new NotYet('another home is filing the same findings', until);
    await this.#mirror.refreshIssues();
    if (!(await isMade())) await notes.forget(YIELDING);
  }
}
