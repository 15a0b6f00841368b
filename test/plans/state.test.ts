import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyRequest } from '../../src/plans/apply.ts';
import {
  answer,
  expire,
  impliedVersion,
  newSession,
  propose,
  select,
  step,
} from '../../src/plans/plan-state.ts';
import { readQuickStatus } from '../../src/plans/read.ts';
import { listExecutions } from '../../src/store/executions.ts';
import { addToInbox } from '../../src/store/inbox.ts';
import { unlistPlan } from '../../src/store/plans.ts';
import { freshStore } from '../support/store.ts';
import { action, modelOf } from './model.ts';

const [planning] = step(select(newSession('s'), true)[0]);
const waiting = propose(
  planning,
  { plans: ['---\ntitle: x\n---\n# Quick\nPatch it.', 'Rewrite'], expireIn: '1h' },
  0,
);
const choice = { state: 'chosen', version: 1, choice: 1 };

test('any mix of requests keeps to the model, although each is applied twice', async () => {
  const store = await freshStore();
  const property = fc.asyncProperty(fc.array(action, { minLength: 20, maxLength: 40 }), (actions) =>
    store.atomically(async () => {
      const session = randomUUID();
      const twice = async (request, id = randomUUID()) => {
        await applyRequest(store, session, id, request);
        return (await applyRequest(store, session, id, request)).value;
      };
      const play = modelOf({
        on: () => twice({ type: 'select', on: true }),
        off: () => twice({ type: 'select', on: false }),
        step: (stepId) => twice({ type: 'step', stepId }),
        propose: (proposal) => twice({ type: 'propose', proposal }),
        choose: ({ version, plan }) =>
          twice({ type: 'answer', verdict: { state: 'chosen', version, choice: plan } }),
        remind: (text) => addToInbox(store, { key: randomUUID(), session, text }),
        glance: () => readQuickStatus(store, session),
      });
      for (const one of actions) await play(one);
    }),
  );
  await fc.assert(property, { seed: 4, numRuns: 25 });
});

test('a plan is titled by its first line', () => {
  expect(waiting.proposal.plans.map(({ title }) => title)).toEqual(['Quick', 'Rewrite']);
});

test.each([
  ['revise', answer(waiting, { state: 'revise', version: 1, comment: 'Smaller' }, 0), 'Smaller'],
  ['rejected', answer(waiting, { state: 'rejected', version: 1 }, 0), 'rejected'],
  ['expired', expire(waiting, 3_600_000), 'expired'],
])('a proposal that ends as %s approves nothing and leaves plan mode on', (name, state, notice) => {
  expect(state.proposal.state).toBe(name);
  expect(step(state)[1]).toEqual({ active: true, plan: null, notice: expect.stringContaining(notice) });
});

test.each([
  ['stale', () => answer(propose(waiting, { plans: ['new'] }, 0), choice, 0)],
  ['plan 1 was chosen', () => answer(answer(waiting, choice, 0), { ...choice, choice: 2 }, 0)],
  ['expired', () => answer(waiting, choice, 3_600_000)],
  ['from 1 to 2', () => answer(waiting, { ...choice, choice: 3 }, 0)],
  ['Name the version', () => answer(waiting, { ...choice, version: undefined }, 0)],
  ['Nothing was proposed', () => answer(planning, choice, 0)],
  ['Say what', () => answer(waiting, { state: 'revise', version: 1, comment: ' ' }, 0)],
  ['Plan 2 has no text', () => propose(planning, { plans: ['one', '\n'] }, 0)],
  ['goes with --remind-in', () => propose(planning, { plans: ['one'], to: ['desktop'] }, 0)],
  ['over the limit', () => propose(planning, { plans: ['x'.repeat(300_000)] }, 0)],
])('a request is refused with "%s"', (message, request) => expect(request).toThrow(message));

test('an answer without a version is refused if the person may have read an earlier proposal', () => {
  const implied = (before) => () => impliedVersion(propose(before, { plans: ['new'] }, 0).proposal, 'status');
  expect(implied(waiting)).toThrow('--proposal 2');
  expect(implied(expire(waiting, 3_600_000))).toThrow('--proposal 2');
  expect(implied(answer(waiting, { state: 'rejected', version: 1 }, 0))()).toBe(2);
});

test("an idle workflow's end that comes late leaves a waiting proposal listed", async () => {
  const store = await freshStore();
  const { value } = await applyRequest(store, 's', '1', { type: 'propose', proposal: { plans: ['A'] } });
  await unlistPlan(store, value.id);
  expect(await listExecutions(store, {})).toMatchObject([{ state: 'waiting' }]);
});

test('turning plan mode off withdraws the proposal', () => {
  expect(step(select(waiting, false)[0])[0].proposal.state).toBe('withdrawn');
});
