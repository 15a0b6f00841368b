/**
 * A listing of all comments of a large repository would spend a token's hourly requests, so the mirror skips most
 * of it. Only oncely's own comments matter for filing: this reads the threads that have some.
 */
import { readKeylessNumbers } from '../../store/mirror-rows.ts';
import type { Post } from './api.ts';
import type { Connection } from './connection.ts';
import { unless } from './rest.ts';

const SKIPPED = 'skipped-comments';
const THREAD = 'thread/';
const THREADS_READ = 200;

/** `due` until the threads are read, and then whether those were all that have a comment by oncely. */
type Progress = 'due' | 'all' | 'some';

export class SkippedComments {
  readonly #connection: Connection;
  readonly #save: (comments: Post[]) => Promise<void>;

  constructor(connection: Connection, save: (comments: Post[]) => Promise<void>) {
    this.#connection = connection;
    this.#save = save;
  }

  async noteSkip(): Promise<void> {
    await this.#connection.notes.forget(THREAD);
    await this.#connection.notes.write(SKIPPED, 'due');
  }

  /** Returns a sentence if some of oncely's comments may still be unread. */
  async catchUp(): Promise<string[]> {
    const { api, notes, store, target } = this.#connection;
    let progress = await notes.read<Progress>(SKIPPED);
    if (progress === 'due') {
      const { numbers = [], complete = false } = (await api.commentedOn?.()) ?? {};
      // An issue that oncely made is found by its body, and its thread is read before a write to it.
      const foreign = new Set(await readKeylessNumbers(store, target));
      numbers.sort((a, b) => Number(foreign.has(b)) - Number(foreign.has(a)));
      for (const number of numbers.slice(0, THREADS_READ)) await this.read(number);
      progress = complete && numbers.length <= THREADS_READ ? 'all' : 'some';
      await notes.write(SKIPPED, progress);
    }
    if (progress !== 'some') return [];
    return [
      `${target} has too many comments to read. A finding that was filed long ago as a comment on another issue may be taken for new.`,
    ];
  }

  /** Returns false if the mirror had all of this thread. */
  async read(number: number): Promise<boolean> {
    const { api, notes } = this.#connection;
    if (!(await notes.read(SKIPPED)) || (await notes.read(THREAD + number))) return false;
    await this.#save((await unless([404, 410], api.commentsOn(number))) ?? []);
    await notes.write(THREAD + number, true);
    return true;
  }
}
