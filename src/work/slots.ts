/**
 * Limits how many agents, set-up commands and test commands run at once on this machine. There are as many slots as
 * the setting `work.atOnce` says. A work (one run of `oncely work`) must hold a slot while it runs such a program. It
 * gives the slot up while it waits for a person.
 */
import type { Store } from '../store/store.ts';
import { amendWork, liveWorks, readWork, type StoredWork } from './record.ts';
import { readWorkSettings } from './settings.ts';

const readSlotCount = async (store: Store): Promise<number> => (await readWorkSettings(store.home)).atOnce;

/** Tells whether this work could take a slot now. Older works in the queue come first. */
export async function hasFreeSlot(store: Store, id: string): Promise<boolean> {
  const { createdAt } = (await readWork(store, id)).execution;
  const ahead = (await listOtherWorks(store, id)).filter(
    ({ execution, details: { turn } }) => turn === 'held' || (turn && execution.createdAt < createdAt),
  );
  return ahead.length < (await readSlotCount(store));
}

/** Takes a free slot and returns true, or joins the queue and returns false. */
export async function takeSlot(store: Store, id: string): Promise<boolean> {
  return store.atomically(async () => {
    const free = (await readWork(store, id)).details.turn === 'held' || (await hasFreeSlot(store, id));
    await amendWork(store, id, { turn: free ? 'held' : 'wanted' });
    return free;
  });
}

/** Gives up the work's slot. Returns the IDs of the queued works that should now ask again, oldest first. */
export async function freeSlot(store: Store, id: string): Promise<string[]> {
  // If config.json cannot be read, all queued works are woken, so that this work can still end.
  const atOnce = await readSlotCount(store).catch(() => Number.POSITIVE_INFINITY);
  return store.atomically(async () => {
    await amendWork(store, id, { turn: undefined });
    return (await listOtherWorks(store, id))
      .filter(({ details }) => details.turn === 'wanted')
      .slice(0, atOnce)
      .map(({ execution }) => execution.id);
  });
}

async function listOtherWorks(store: Store, id: string): Promise<StoredWork[]> {
  const { queue } = (await readWork(store, id)).request;
  return (await liveWorks(store)).filter(
    ({ execution, request }) => execution.id !== id && request.queue === queue,
  );
}
