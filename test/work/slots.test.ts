import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addExecution } from '../../src/store/executions.ts';
import { freeSlot, takeSlot } from '../../src/work/slots.ts';
import { freshStore } from '../support/store.ts';

test('a free slot goes to the oldest work that waits, whoever asks first', async () => {
  const store = await freshStore();
  writeFileSync(store.home.config, JSON.stringify({ work: { atOnce: 1 } }));
  for (const id of ['first', 'second', 'third']) {
    await addExecution(store, { id, kind: 'work', summary: id, requestDigest: id, input: {}, request: {} });
    const added = Date.now();
    await expect.poll(Date.now).toBeGreaterThan(added);
    expect(await takeSlot(store, id)).toBe(id === 'first');
  }
  expect(await freeSlot(store, 'first')).toEqual(['second']);
  expect([await takeSlot(store, 'third'), await takeSlot(store, 'second')]).toEqual([false, true]);
});
