/** Puts one caller's statements between another's, as PostgreSQL may. */
import { expect, vi } from 'vitest';

/** Holds the next statement that begins with `start`. Once there is one, gives the function that lets it go on. */
export function interruptBefore(store, start) {
  const query = store.query.bind(store);
  return new Promise((interrupted) => {
    const spy = vi.spyOn(store, 'query').mockImplementation(async (text, ...values) => {
      if (text.startsWith(start)) {
        spy.mockRestore();
        await new Promise(interrupted);
      }
      return query(text, ...values);
    });
  });
}

/** Starts `work` beside an open transaction, and calls `goOn` once it has either ended or waits for the store's lock. */
export async function runBeside(store, work, goOn) {
  const ended = vi.fn();
  const running = work().finally(ended);
  const waiting =
    "select 1 from pg_stat_activity where datname = current_database() and wait_event = 'advisory'";
  await expect
    .poll(async () => (await store.query(waiting)).rows.length + ended.mock.calls.length)
    .toBeGreaterThan(0);
  goOn();
  return running;
}
