import { expect, test } from 'vitest';
import { keepInStore } from '../../src/filing/intake/files.ts';
import { readInput } from '../../src/filing/intake/read-sources.ts';
import { advise } from '../../src/filing/review/advice.ts';
import { addRun, readRun } from '../../src/filing/run.ts';
import { logStart } from '../../src/filing/writing/audit.ts';
import { fileBatch } from '../../src/filing/writing/batch.ts';
import { readFindings } from '../../src/store/findings.ts';
import { openTracker } from '../../src/trackers/open.ts';
import { freshStore } from '../support/store.ts';

test('an issue that is filed during a survey has not left the set', async () => {
  const store = await freshStore();
  const { findings, ...intake } = await readInput(
    {
      cwd: '/',
      sources: [{ name: 'notes', bytes: [Buffer.from('- The export stops\n- The logo is blurred')] }],
      settings: {},
    },
    keepInStore(store, 'one'),
  );
  const request = { ...intake, target: 'local', settings: { sync: 'notes' } };
  await addRun(store, { id: 'one', request, findings, requestDigest: '', approved: true });
  const run = await readRun(store, 'one');
  await logStart(store, run);

  // An attempt that timed out goes on, while the workflow files after the attempt that replaced it.
  const open = (target) => openTracker(store, target, {});
  const slow = await open('local');
  const texts = slow.texts.bind(slow);
  slow.texts = async () => {
    await fileBatch(store, run, open, new AbortController().signal);
    return texts();
  };
  await advise(store, 'one', slow, open);

  expect((await readFindings(store, 'one')).map(({ outcome }) => outcome)).toEqual(['created', 'created']);
});
