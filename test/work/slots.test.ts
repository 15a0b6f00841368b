import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addExecution } from '../../src/store/executions.ts';
import { giveUpTurn, takeTurn } from '../../src/work/slots.ts';
import { freshStore } from '../support/store.ts';

test('a free turn goes to the oldest work that waits, whoever asks first', async () => {
  const store = await freshStore();
  writeFileSync(store.home.config, JSON.stringify({ work: { atOnce: 1 } }));
  for (const id of ['first', 'second', 'third']) {
    await addExecution(store, { id, kind: 'work', summary: id, fingerprint: id, input: {}, request: {} });
    const added = Date.now();
    await expect.poll(Date.now).toBeGreaterThan(added);
    expect(await takeTurn(store, id)).toBe(id === 'first');
  }
  expect(await giveUpTurn(store, 'first')).toEqual(['second']);
  expect([await takeTurn(store, 'third'), await takeTurn(store, 'second')]).toEqual([false, true]);
});
