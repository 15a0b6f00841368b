import type { Store } from './store.ts';

/**
 * Stores small JSON values, called notes, about one repository or one account on a tracker. All runs share them.
 * Examples are download positions, rate-limit pauses and label IDs.
 */
export class TrackerNotes {
  readonly #store: Store;
  readonly #scope: string;

  constructor(store: Store, scope: string) {
    this.#store = store;
    this.#scope = scope;
  }

  read<T>(name: string): Promise<T | undefined> {
    return this.#store.json(
      'select value from tracker_notes where scope = ? and name = ?',
      this.#scope,
      name,
    );
  }

  async all<T>(): Promise<Map<string, T>> {
    const text = 'select name, value from tracker_notes where scope = ?';
    const { rows } = await this.#store.query<{ name: string; value: string }>(text, this.#scope);
    return new Map(rows.map(({ name, value }) => [name, JSON.parse(value)]));
  }

  async write(name: string, content: unknown): Promise<void> {
    await this.#store.upsert(
      'tracker_notes',
      { scope: this.#scope, name },
      { value: JSON.stringify(content) },
    );
  }

  /** Returns the note. If there is none, it calls `learn` and stores the result. */
  async recall<T>(name: string, learn: () => Promise<T>): Promise<T> {
    const known = await this.read<T>(name);
    if (known !== undefined) return known;
    const learned = await learn();
    await this.write(name, learned);
    return learned;
  }

  /** Removes the notes whose names start with `prefix`. */
  async forget(prefix: string): Promise<void> {
    await this.#store.query(
      'delete from tracker_notes where scope = ? and name like ?',
      this.#scope,
      `${prefix}%`,
    );
  }
}
