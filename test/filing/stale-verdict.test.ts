import { expect, test } from 'vitest';
import { approveRun, rejectRun } from '../../src/filing/review/approve.ts';
import { readRun } from '../../src/filing/run.ts';
import { closeRun } from '../../src/filing/writing/end-run.ts';
import { readFindings } from '../../src/store/findings.ts';
import { saveStatus } from '../../src/store/statuses.ts';
import { filerOn } from '../support/filer.ts';
import { freshStore } from '../support/store.ts';

test.for([
  ['an approval', (store, id) => approveRun(store, id, [{ finding: 1, action: 'skip' }])],
  ['a rejection', rejectRun],
])('%s that comes after its run was cancelled changes nothing', async ([, answer]) => {
  const store = await freshStore();
  const { id } = await filerOn(store, 'local').file({ text: '- The export stops', yes: false });
  await saveStatus(store, id, await closeRun(store, await readRun(store, id), { cancelled: true }));
  const stored = async () => [await readRun(store, id), await readFindings(store, id)];
  const before = await stored();

  await answer(store, id);

  expect(await stored()).toEqual(before);
});
