import { EventEmitter, once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { release, stage, stagedPath } from '../../src/store/staged.ts';
import { freshStore } from '../support/store.ts';

test('a file that is staged while its last holder lets go of the same bytes is kept', async () => {
  const store = await freshStore();
  const bytes = [Buffer.from('a screenshot')];
  const file = await stage(store, 'one', 'a.png', bytes);

  const steps = new EventEmitter();
  const query = store.query.bind(store);
  vi.spyOn(store, 'query').mockImplementation(async (text, ...values) => {
    if (text.startsWith('delete from staged_chunks')) {
      steps.emit('found no holder');
      await once(steps, 'delete');
    }
    return query(text, ...values);
  });
  const releasing = release(store, 'one');
  await once(steps, 'found no holder');
  const transactions = vi.spyOn(store, 'atomically');
  const staged = vi.fn();
  const staging = stage(store, 'two', 'a.png', bytes).then(staged);
  await expect.poll(() => transactions.mock.calls.length + staged.mock.calls.length).toBeGreaterThan(0);
  steps.emit('delete');
  await Promise.all([releasing, staging]);

  // Another machine has only the store's copy.
  rmSync(await stagedPath(store, file));
  expect(readFileSync(await stagedPath(store, file), 'utf8')).toBe('a screenshot');
});
