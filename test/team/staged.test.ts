import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { release, stage, stagedPath } from '../../src/store/staged.ts';
import { interruptBefore, runBeside } from '../support/interleave.ts';
import { freshStore } from '../support/store.ts';

test('a file that is staged while its last holder lets go of the same bytes is kept', async () => {
  const store = await freshStore();
  const bytes = [Buffer.from('a screenshot')];
  const file = await stage(store, 'one', 'a.png', bytes);

  const interrupted = interruptBefore(store, 'delete from staged_chunks');
  const releasing = release(store, 'one');
  await runBeside(store, () => stage(store, 'two', 'a.png', bytes), await interrupted);
  await releasing;

  // Another machine has only the store's copy.
  rmSync(await stagedPath(store, file));
  expect(readFileSync(await stagedPath(store, file), 'utf8')).toBe('a screenshot');
});
