/** A retry's start can reach Temporal late, as from a frozen client, when its workflow has run and closed already. */
import { afterAll, expect, test } from 'vitest';
import { homeAt } from '../../src/home/home.ts';
import { addLine } from '../../src/store/audit-lines.ts';
import { readExecution } from '../../src/store/executions.ts';
import { openStore } from '../../src/store/store.ts';
import { receiver } from '../reminders/receiver.ts';
import { auditLines, homeWithEngine } from '../support/home.ts';

const home = homeWithEngine();
const oncely = await home.sdk();
const client = await home.temporal();
const store = await openStore(homeAt(home.root));
afterAll(() => store.close());

/** Returns the activities that the new run asked for. */
async function startLate(id) {
  const handle = client.workflow.getHandle(id);
  const { type, taskQueue } = await handle.describe();
  await handle.result().catch(() => {});
  const args = [(await readExecution(store, id)).input];
  await client.workflow.execute(type, { workflowId: id, taskQueue, args }).catch(() => {});
  const { events } = await handle.fetchHistory();
  return events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? []);
}

test.each([
  ['done', (id) => oncely.answer(id, { approve: true })],
  ['cancelled', (id) => oncely.cancel(id)],
])('a run that is %s stays so', async (state, end) => {
  const { id, log } = await oncely.file({ text: `Ends as ${state}` });
  await end(id);
  const lines = auditLines(log);
  expect(await startLate(id)).toEqual(['closeRun']);
  expect([(await oncely.show(id)).state, auditLines(log)]).toEqual([state, lines]);
});

test('a run that had written its last line, and not reported it, ends as that says', async () => {
  const { id } = await oncely.file({ text: 'Lost before its report' });
  const error = { code: 'unreachable', message: 'The tracker is away.' };
  await addLine(store, id, 'end/0', { event: 'end', state: 'failed', error });
  await client.workflow.getHandle(id).terminate();
  expect(await startLate(id)).toEqual(['closeRun']);
  expect(await oncely.show(id)).toMatchObject({ state: 'failed', error });
});

test('a page is not fetched again', async () => {
  const { url, requests } = await receiver((response) => response.end(`Visit ${requests.length}`));
  const { id } = await oncely.fetch({ url, allow: [new URL(url).host] });
  expect(await startLate(id)).toEqual([]);
  expect(await client.workflow.getHandle(id).result()).toMatchObject({ status: 200 });
  expect(await oncely.show(id)).toMatchObject({ state: 'done', content: 'Visit 1' });
});

test('a reminder and a command do not happen again', async () => {
  const reminder = await oncely.remind({ text: 'Tea', in: '0s' });
  const command = await oncely.exec({ command: ['true'] });
  for (const { id } of [reminder, command]) {
    await oncely.wait(id);
    expect([await startLate(id), (await oncely.show(id)).state]).toEqual([[], 'done']);
  }
});
