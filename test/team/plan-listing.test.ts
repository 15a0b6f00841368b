import { expect, test } from 'vitest';
import { addExecution, findExecution } from '../../src/store/executions.ts';
import { unlistPlan } from '../../src/store/plans.ts';
import { saveStatus } from '../../src/store/statuses.ts';
import { interruptBefore, runBeside } from '../support/interleave.ts';
import { freshStore } from '../support/store.ts';

test('a session that retires late stays listed for a proposal that is being stored', async () => {
  const store = await freshStore();
  const id = 'plan-one';
  const session = { id, kind: 'plan', summary: id, requestDigest: id, input: {}, request: {} };
  await addExecution(store, session);

  const interrupted = interruptBefore(store, 'select 1');
  const proposing = store.atomically(async () => {
    await addExecution(store, session);
    await store.query('select 1');
    await saveStatus(store, id, { state: 'waiting', progress: '' });
  });
  await runBeside(store, () => unlistPlan(store, id), await interrupted);
  await proposing;

  expect((await findExecution(store, id))?.execution.state).toBe('waiting');
});
