/** Only so many works of a home run an agent at once. One that waits for a person holds no slot. */
import type { Store } from '../store/store.ts';
import { amendWork, liveWorks, readWork, type StoredWork } from './record.ts';
import { readWorkSettings } from './settings.ts';

const atOnceIn = async (store: Store): Promise<number> => (await readWorkSettings(store.home)).atOnce;

/** Whether a slot is free that no older work waits for. */
export async function hasFreeSlot(store: Store, id: string): Promise<boolean> {
  const { createdAt } = (await readWork(store, id)).execution;
  const ahead = (await neighbours(store, id)).filter(
    ({ execution, details: { turn } }) => turn === 'held' || (turn && execution.createdAt < createdAt),
  );
  return ahead.length < (await atOnceIn(store));
}

/** Takes a free slot, or else joins the queue. */
export async function takeSlot(store: Store, id: string): Promise<boolean> {
  return store.atomically(async () => {
    const free = (await readWork(store, id)).details.turn === 'held' || (await hasFreeSlot(store, id));
    await amendWork(store, id, { turn: free ? 'held' : 'wanted' });
    return free;
  });
}

/** Returns the works to wake, oldest first. */
export async function freeSlot(store: Store, id: string): Promise<string[]> {
  // Broken settings must not keep a work from ending.
  const atOnce = await atOnceIn(store).catch(() => Number.POSITIVE_INFINITY);
  return store.atomically(async () => {
    await amendWork(store, id, { turn: undefined });
    return (await neighbours(store, id))
      .filter(({ details }) => details.turn === 'wanted')
      .slice(0, atOnce)
      .map(({ execution }) => execution.id);
  });
}

async function neighbours(store: Store, id: string): Promise<StoredWork[]> {
  const { queue } = (await readWork(store, id)).request;
  return (await liveWorks(store)).filter(
    ({ execution, request }) => execution.id !== id && request.queue === queue,
  );
}
