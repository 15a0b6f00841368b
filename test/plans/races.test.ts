import { asyncLocalStorage } from '@temporalio/activity';
import { expect, test } from 'vitest';
import { mainActivities } from '../../src/activities/plan.ts';
import { plan } from '../../src/client/plan.ts';
import { abandonExecution } from '../../src/executions/end.ts';
import { applyRequest } from '../../src/plans/apply.ts';
import { readExecution } from '../../src/store/executions.ts';
import { planId } from '../../src/store/plans.ts';
import { runBeside } from '../support/interleave.ts';
import { freshStore } from '../support/store.ts';

const id = planId('tea');

async function waitingSession() {
  const store = await freshStore();
  await applyRequest(store, 'tea', 'proposal', { type: 'propose', proposal: { plans: ['Green', 'Black'] } });
  const verdict = { state: 'chosen', version: 1, choice: 1 };
  return {
    store,
    choose: () => applyRequest(store, 'tea', 'choice', { type: 'answer', verdict }),
    read: () => readExecution(store, id),
  };
}

test('a session that is answered while a late attempt admits it does not wait again', async () => {
  const { store, choose, read } = await waitingSession();
  const query = store.query.bind(store);
  const hasRead = new Promise((frozen) => {
    store.query = async (...args) => {
      store.query = query;
      const result = await query(...args);
      await new Promise(frozen);
      return result;
    };
  });
  const context = { info: { workflowExecution: { workflowId: id } } };
  const admitting = asyncLocalStorage.run(context, () => mainActivities({ store }).admitPlan('tea'));
  const goOn = await hasRead;
  await runBeside(store, choose, goOn);
  await admitting;
  expect((await read()).execution.state).toBe('done');
});

test('a retry that an answer overtakes is refused, and leaves the session answered', async () => {
  const { store, choose, read } = await waitingSession();
  await abandonExecution(store, await read(), { state: 'failed', progress: 'terminated' });
  const workflows = { describe: () => choose().then(() => 'TERMINATED'), start() {} };
  const backend = { store: async () => store, workflows: () => workflows };
  await expect(plan.retry(backend, await read())).rejects.toThrow('is done');
  expect(await read()).toMatchObject({ round: 0, execution: { state: 'done' } });
});
