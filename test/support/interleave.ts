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

/** Starts `work` beside an open transaction, and calls `goOn` once it has either ended or asked for a transaction. */
export async function runBeside(store, work, goOn) {
  const transactions = vi.spyOn(store, 'atomically');
  const ended = vi.fn();
  const running = work().finally(ended);
  await expect.poll(() => transactions.mock.calls.length + ended.mock.calls.length).toBeGreaterThan(0);
  goOn();
  await running;
}
