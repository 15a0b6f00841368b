import { expect, test } from 'vitest';
import { effectKey } from '../../src/contracts/reminder-state.ts';
import { draftReminder } from '../../src/reminders/admit.ts';
import { withdraw } from '../../src/reminders/deliver.ts';
import { addExecution } from '../../src/store/executions.ts';
import { claimKey } from '../../src/store/ledger.ts';
import { interruptBefore } from '../support/interleave.ts';
import { freshStore } from '../support/store.ts';

test('a delivery that goes unanswered while it is being cancelled is unconfirmed', async () => {
  const store = await freshStore();
  await addExecution(store, await draftReminder(store, 'r', { text: 'tick', in: '1s' }));
  const delivery = { channel: 'inbox', dueAt: 1, late: false, missed: 0, round: 0 };
  const key = effectKey('r', delivery);

  const interrupted = interruptBefore(store, 'insert into ledger');
  const cancelling = withdraw(store, 'r', delivery);
  const goOn = await interrupted;
  await claimKey(store, { key, owner: 'sender', author: 'r', sends: 1, lease_until: 0, result: null });
  goOn();

  expect(await cancelling).toBe('unconfirmed');
});
