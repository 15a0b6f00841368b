/** What a workflow had done, but not yet reported, when it was terminated or Temporal's database was lost. */
import { expect, test } from 'vitest';
import { abandonExecution } from '../../src/executions/end.ts';
import { admitInlineRun } from '../../src/filing/intake/store-inline-run.ts';
import { readRun } from '../../src/filing/run.ts';
import { closeRun } from '../../src/filing/writing/end-run.ts';
import { applyRequest, isObsoletePlanReminder } from '../../src/plans/apply.ts';
import { CommandFolder } from '../../src/processes/command-folder.ts';
import { draftReminder, readReminder } from '../../src/reminders/admit.ts';
import { recoverState } from '../../src/reminders/catch-up.ts';
import { deliver } from '../../src/reminders/deliver.ts';
import { addLine } from '../../src/store/audit-lines.ts';
import { addExecution, listExecutions, readExecution } from '../../src/store/executions.ts';
import { readInbox } from '../../src/store/inbox.ts';
import { freshStore } from '../support/store.ts';

const TERMINATED = { state: 'failed', progress: '', error: { code: 'engine', message: 'Terminated.' } };

async function abandoned(store, kind, request, prepare) {
  await addExecution(store, { id: 'one', kind, summary: 'One', requestDigest: '', input: {}, request });
  await prepare();
  await abandonExecution(store, await readExecution(store, 'one'), TERMINATED);
  return [(await readExecution(store, 'one')).execution.state, (await readInbox(store, {})).length];
}

test('an occurrence that was sent and not saved counts, and its other channels still get it', async () => {
  const store = await freshStore();
  const input = { text: 'Tick', every: '1m', count: 2, to: ['inbox', 'desktop'] };
  await addExecution(store, await draftReminder(store, 'tick', input));
  const stored = await readReminder(store, 'tick');
  expect(await recoverState(store, stored)).toEqual(stored.details);

  const sent = { channel: 'inbox', dueAt: stored.details.next + 120_000, late: true, missed: 2, round: 0 };
  await deliver(store, 'tick', sent);
  expect(await recoverState(store, stored)).toMatchObject({
    fired: 1,
    next: sent.dueAt + 60_000,
    sending: [sent, { ...sent, channel: 'desktop' }],
  });
});

test.each([
  ['had ended by itself keeps its status', { exit: { exitCode: 0, signal: null } }, ['done', 0]],
  ['was stopped has failed', { exit: { exitCode: 0, signal: null }, interrupted: true }, ['failed', 1]],
])('a command that %s', async (_, records, expected) => {
  const store = await freshStore();
  const folder = CommandFolder.of(store.home.root, 'one', 0);
  const ending = await abandoned(store, 'command', {}, async () => {
    await folder.create();
    for (const [name, record] of Object.entries(records)) await folder.write(name, record);
  });
  expect(ending).toEqual(expected);
});

test('a run that had written its last line ends as that says', async () => {
  const store = await freshStore();
  const request = { target: 'local', sources: [] };
  const ending = await abandoned(store, 'issueRun', request, async () => {
    await addLine(store, 'one', 'start', { event: 'start' });
    await addLine(store, 'one', 'end/0', { event: 'end', state: 'done' });
  });
  expect(ending).toEqual(['done', 0]);
});

test('a run that has findings left is never done', async () => {
  const store = await freshStore();
  await admitInlineRun(store, 'one', { notes: 'Never filed', yes: true });
  expect(await closeRun(store, await readRun(store, 'one'), {})).toMatchObject({
    state: 'failed',
    error: { message: 'The run ended with 1 finding not filed. Go on with: oncely retry one' },
  });
});

test("a proposal's reminder is stored with it, and is known for an orphan once that is answered", async () => {
  const store = await freshStore();
  await applyRequest(store, 's', 'a', {
    type: 'propose',
    proposal: { plans: ['Mend it'], remindEvery: '1d' },
  });
  const [{ id }] = await listExecutions(store, { kind: 'reminder' });
  expect(await isObsoletePlanReminder(store, id)).toBe(false);
  await applyRequest(store, 's', 'b', {
    type: 'answer',
    verdict: { state: 'chosen', version: 1, choice: 1 },
  });
  expect(await isObsoletePlanReminder(store, id)).toBe(true);
});
