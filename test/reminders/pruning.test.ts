import { expect, onTestFinished, test } from 'vitest';
import { Backend } from '../../src/client/backend.ts';
import { prune as pruneStore } from '../../src/client/prune.ts';
import { applyRequest } from '../../src/plans/apply.ts';
import { draftReminder } from '../../src/reminders/admit.ts';
import { deliver } from '../../src/reminders/deliver.ts';
import { countDeliveries, readDeliveries, saveDeliveryStatus } from '../../src/store/deliveries.ts';
import { addExecution } from '../../src/store/executions.ts';
import { addToInbox, readInbox, takeFromInbox } from '../../src/store/inbox.ts';
import { testHome } from '../support/home.ts';

/** A store without an engine. */
async function opened() {
  const home = testHome();
  home.enter();
  const backend = new Backend({ home: home.root });
  onTestFinished(() => backend.close());
  return {
    store: await backend.store(),
    prune: (olderThan = '0') => pruneStore(backend, { olderThan }),
  };
}

const occurrence = (dueAt) => ({ channel: 'inbox', dueAt, late: false, missed: 0, round: 0 });

test('old deliveries go, but none comes again and none that failed is forgotten', async () => {
  const { store, prune } = await opened();
  await addExecution(store, await draftReminder(store, 'r', { text: 'tick', every: '1s' }));
  await store.atomically(async () => {
    await saveDeliveryStatus(store, 'r', occurrence(0), {
      state: 'failed',
      reason: 'no',
      refusals: 0,
      doubted: 0,
    });
    for (let dueAt = 1; dueAt <= 105; dueAt++) await deliver(store, 'r', occurrence(dueAt));
  });
  const shown = await readDeliveries(store, 'r');

  expect(await prune('1h')).toMatchObject({ inboxEntries: 0, deliveries: 0 });
  expect(await prune()).toMatchObject({ inboxEntries: 104, deliveries: 5 });
  expect(await countDeliveries(store, 'r')).toEqual({ delivered: 100, failed: 1 });
  expect(await readDeliveries(store, 'r')).toEqual(shown);
  expect(await deliver(store, 'r', occurrence(1))).toBe('delivered');
  expect(await readInbox(store, {})).toHaveLength(1);
});

test('the inbox keeps what a step is still to get, and a follower misses nothing', async () => {
  const { store, prune } = await opened();
  const add = (key, session) => addToInbox(store, { key, session, deliveredAt: new Date(0).toISOString() });
  const keys = async (filter) => (await readInbox(store, filter)).map(({ entry }) => entry.key);
  await add('told', 's');
  await takeFromInbox(store, 's');
  await add('untold', 's');
  await add('newest', null);
  const { position } = (await readInbox(store, {})).at(-1);

  await prune();
  await add('next', null);
  expect(await keys({})).toEqual(['untold', 'newest', 'next']);
  expect(await keys({ after: position })).toEqual(['next']);
});

test("old plan answers lose their texts, and a repeat neither applies nor takes another step's news", async () => {
  const { store, prune } = await opened();
  const ask = async (id, request) => {
    const { value } = await applyRequest(store, 's', id, request);
    // Replies are ordered by the millisecond.
    await expect.poll(() => Date.now(), { interval: 1 }).toBeGreaterThan(Date.now());
    return value;
  };
  const step = (stepId) => ask(stepId, { type: 'step', stepId });
  const propose = (text) => ask('p', { type: 'propose', proposal: { id: 'one', plans: [text] } });
  await ask('on', { type: 'select', on: true });
  await step('1');
  await propose('Title\nBody');
  await ask('choose', { type: 'answer', verdict: { state: 'chosen', version: 1, choice: 1 } });
  const latest = await step('2');
  await ask('on again', { type: 'select', on: true });

  expect((await prune('1h')).planAnswers).toBe(0);
  expect([(await prune()).planAnswers, (await prune()).planAnswers]).toEqual([3, 0]);
  expect(await step('1')).toEqual({ active: true, notice: null, plan: null, reminders: [] });
  expect(await step('2')).toEqual(latest);
  expect((await propose('Title\nBody')).proposal).toMatchObject({ version: 1, plans: [{ text: '' }] });
  await expect(propose('Another')).rejects.toMatchObject({ code: 'id_conflict' });
  expect((await step('3')).notice).toContain('Plan mode is on');
});
