/** The states of 0.2.0 that `compatibility/upgrade.server.test.ts` does not leave a real work in. */
import { expect, test } from 'vitest';
import { deriveCurrent } from '../../src/work/earlier-releases.ts';
import { amendWork, readWork } from '../../src/work/record.ts';
import { storedWork } from '../support/cloned.ts';
import { freshStore } from '../support/store.ts';

const VERIFIED = { planText: 'Add.', commit: 'a', verified: 'a', roundsUsed: 1 };
const conflict = { branch: 'main', files: ['a'], tries: 1 };
const answering = { fingerprints: ['f'], text: 'Please add a test.' };

test.each([
  [
    'a worktree without its files',
    { unprepared: true },
    { name: 'copying files', next: { name: 'diagnosing' } },
  ],
  [
    'a usage limit',
    { planText: 'Add.', resumesAt: '1970-01-01T00:00:05Z' },
    { name: 'at usage limit', until: 5000, next: { name: 'implementing' } },
  ],
  [
    'a conflict in a lockfile',
    { ...VERIFIED, conflict, setupDue: true },
    { name: 'resolving conflicts', tries: 1, change: { todo: ['setup', 'verify'] } },
  ],
  ['a merge that is not verified yet', { ...VERIFIED, commit: 'b' }, { name: 'verifying' }],
  [
    'a follow-up that has just begun',
    { ...VERIFIED, answering, feedback: '', updateFirst: true },
    { name: 'updating', change: { todo: ['update', 'implement'], answering } },
  ],
  ['a change that is not pushed yet', VERIFIED, { name: 'updating' }],
  ['a change that is pushed', { ...VERIFIED, remoteCommit: 'a' }, { name: 'publishing' }],
  ['a merged pull request', { ...VERIFIED, merged: true }, { name: 'closing' }],
])('a work of 0.2.0 goes on from %s', async (_, details, state) => {
  const store = await freshStore();
  await storedWork(store, 'w', { push: 'origin', verify: 'true', rounds: 3 });
  await amendWork(store, 'w', details);
  expect((await deriveCurrent(store, await readWork(store, 'w'))).state).toMatchObject(state);
});
