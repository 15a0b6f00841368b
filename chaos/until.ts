import { setTimeout as sleep } from 'node:timers/promises';

/** Gives the first truthy answer, or undefined once the time is up. */
export async function until<T>(
  look: () => T | Promise<T>,
  patienceMs: number,
  everyMs = 25,
): Promise<T | undefined> {
  for (const deadline = Date.now() + patienceMs; ; await sleep(everyMs)) {
    const seen = await look();
    if (seen) return seen;
    if (Date.now() > deadline) return undefined;
  }
}
