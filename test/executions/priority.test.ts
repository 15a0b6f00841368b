import { expect, test, vi } from 'vitest';
import { startWorkflow } from '../../src/executions/start.ts';
import { draftReminder } from '../../src/reminders/admit.ts';
import { addExecution, readExecution } from '../../src/store/executions.ts';
import { freshStore } from '../support/store.ts';

test('a reminder for later, or one long overdue, is started behind what somebody waits for', async () => {
  const store = await freshStore();
  for (const id of ['1s', '1h'])
    await addExecution(store, await draftReminder(store, id, { text: 'Tea', in: id, to: ['inbox'] }));
  const id = 'command';
  await addExecution(store, { id, kind: 'command', summary: id, requestDigest: id, input: {}, request: {} });
  const [soon, later, command] = await Promise.all(['1s', '1h', id].map((id) => readExecution(store, id)));
  const overdue = { ...soon, details: { ...soon.details, next: Date.now() - 3_600_000 } };

  const start = vi.fn();
  for (const stored of [command, soon, later, overdue]) await startWorkflow(store, { start }, stored);
  const TEMPORAL_DEFAULT = 3;
  expect(start.mock.calls.map(([, { priority }]) => priority?.priorityKey ?? TEMPORAL_DEFAULT)).toEqual([
    3, 3, 4, 4,
  ]);
});
