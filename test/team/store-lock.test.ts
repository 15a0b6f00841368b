import { EventEmitter, once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { openStore } from '../../src/store/store.ts';
import { runBeside } from '../support/interleave.ts';
import { scratch } from '../support/scratch.ts';
import { freshDatabase, freshStore } from '../support/store.ts';

/** Opens a transaction that has written a 1, and gives the function that commits it. */
async function holdLock(store) {
  await store.query('create table kept (n integer)');
  const steps = new EventEmitter();
  const holding = store.atomically(async () => {
    await store.query('insert into kept values (1)');
    steps.emit('written');
    await once(steps, 'commit');
  });
  await once(steps, 'written');
  return () => steps.emit('commit') && holding;
}

const kept = async (store) => (await store.query('select n from kept order by n')).rows.map(({ n }) => n);

test.each([
  ['plain', (store) => store.query('update kept set n = ?', 2)],
  ['built', (store) => store.db().updateTable('kept').set({ n: 2 }).execute()],
])('a %s write waits for an open transaction, and sees what that wrote', async (_, write) => {
  const store = await freshStore();
  const commit = await holdLock(store);
  await runBeside(store, () => write(store), commit);
  await commit();
  expect(await kept(store)).toEqual([2]);
});

test.each([
  ['write', (store) => store.query('insert into kept values (2)')],
  ['transaction', (store) => store.atomically(() => store.query('insert into kept values (2)'))],
])('a %s that gives up on the lock writes nothing, and leaves its connection sound', async (_, write) => {
  const url = freshDatabase();
  const patient = await openStore(homeAt(scratch()), url);
  const hasty = await openStore(homeAt(scratch()), `${url}?lock_timeout=50`);
  onTestFinished(() => Promise.all([patient.close(), hasty.close()]));
  const commit = await holdLock(patient);
  await expect(write(hasty)).rejects.toThrow('lock timeout');
  await commit();
  expect(await kept(hasty)).toEqual([1]);
});
