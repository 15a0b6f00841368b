import { EventEmitter, once } from 'node:events';
import { setImmediate as breathe } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { freshStore } from '../support/store.ts';

test('every write waits for the disk', async () => {
  const store = await freshStore();
  const ask = store.shared ? 'show synchronous_commit' : 'select * from pragma_synchronous';
  const synced = async () => [2, 'on'].includes(Object.values((await store.query(ask)).rows[0])[0]);
  expect([await store.atomically(synced), await synced()]).toEqual([true, true]);
});

test('a transaction with a failed statement keeps nothing, even if its work goes on', async () => {
  const store = await freshStore();
  await store.query('create table kept (n integer)');
  const work = async () => {
    await store.query('insert into kept values (1)');
    await store.query('select * from nowhere').catch(() => {});
    await store.query('insert into kept values (2)').catch(() => {});
  };
  await expect(store.atomically(work)).rejects.toThrow('nowhere');
  expect((await store.query('select n from kept')).rows).toEqual([]);
});

test("a transaction takes in its own queries and nobody else's, and none after its end", async () => {
  const store = await freshStore();
  await store.query('create table kept (n integer)');
  const insert = (n) => store.query('insert into kept (n) values (?)', n);
  const events = new EventEmitter();
  const outside = once(events, 'begun').then(() => insert(2));
  let late = null;
  const undone = store.atomically(async () => {
    await insert(1);
    late = once(events, 'ended').then(() => insert(3));
    events.emit('begun');
    await breathe();
    throw new Error('undone');
  });
  await expect(undone).rejects.toThrow('undone');
  await outside;
  events.emit('ended');
  await expect(late).rejects.toThrow('after its transaction had ended');
  expect((await store.query('select n from kept')).rows).toEqual([{ n: 2 }]);
});
