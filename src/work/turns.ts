/** Only so many works of a home run an agent at once. One that waits for a person holds no turn. */
import * as z from 'zod';
import type { Home } from '../store/home.ts';
import { readSettings } from '../store/settings.ts';
import type { Store } from '../store/store.ts';
import { amendWork, liveWorks, readWork, type StoredWork } from './record.ts';

const Settings = z.object({ work: z.strictObject({ atOnce: z.int().min(1).default(2) }).prefault({}) });

export async function readWorkSettings(home: Home): Promise<z.infer<typeof Settings>['work']> {
  return (await readSettings(home.config, Settings)).work;
}

/** Takes a turn if one is free, and otherwise joins the queue. */
export async function takeTurn(store: Store, id: string): Promise<boolean> {
  const { atOnce } = await readWorkSettings(store.home);
  return store.atomically(async () => {
    const free =
      (await neighbours(store, id)).filter(({ details }) => details.turn === 'held').length < atOnce;
    await amendWork(store, id, { turn: free ? 'held' : 'wanted' });
    return free;
  });
}

/** Returns the works to wake, oldest first. */
export function giveUpTurn(store: Store, id: string): Promise<string[]> {
  return store.atomically(async () => {
    await amendWork(store, id, { turn: undefined });
    return (await neighbours(store, id))
      .filter(({ details }) => details.turn === 'wanted')
      .map(({ execution }) => execution.id);
  });
}

async function neighbours(store: Store, id: string): Promise<StoredWork[]> {
  const { queue } = (await readWork(store, id)).request;
  return (await liveWorks(store)).filter(
    ({ execution, request }) => execution.id !== id && request.queue === queue,
  );
}
