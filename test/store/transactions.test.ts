import { expect, test } from 'vitest';
import { freshStore } from '../support/store.ts';

test('every write waits for the disk again after an unsynced one, also after one that failed', async () => {
  const store = await freshStore();
  const ask = store.shared ? 'show synchronous_commit' : 'select * from pragma_synchronous';
  const synced = async () => [2, 'on'].includes(Object.values((await store.query(ask)).rows[0])[0]);
  for (let round = 0; round < 3; round++) {
    expect([await store.unsynced(synced), await synced()]).toEqual([false, true]);
    await expect(store.unsynced(() => store.query('select * from nowhere'))).rejects.toThrow('nowhere');
    expect(await store.atomically(() => store.unsynced(synced))).toBe(true);
  }
});
