/** `oncely/activity` in a worker of the user's own, which is really killed. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { afterAll, expect, test } from 'vitest';
import { startProcess, testHome } from '../support/home.ts';

const home = testHome({ ONCELY_WORKER: 'off' });
const client = await home.temporal();
const oncely = await home.sdk();
const { code } = await bundleWorkflowCode({
  workflowsPath: join(import.meta.dirname, 'own-workflows.js'),
  logger: new DefaultLogger('ERROR'),
});
const command = [
  process.execPath,
  join(import.meta.dirname, 'own-worker.mjs'),
  home.write('bundle.js', code),
];

let over = false;
afterAll(() => {
  over = true;
});
void (async () => {
  while (!over && (await startProcess(command, { cwd: home.cwd, env: home.env }).ended).signal);
})();

const call = (type, name, more) =>
  client.workflow.execute('call', { workflowId: name, taskQueue: 'own', args: [{ type, name, ...more }] });
const keys = (name) => readFileSync(join(home.cwd, name), 'utf8').trim().split('\n');

test('after a kill a blind activity is not run again, and its workflow goes on once a person confirms it', async () => {
  const result = call('blind', 'kill-blind');
  await expect
    .poll(() => oncely.list())
    .toMatchObject([{ state: 'unconfirmed', summary: 'blind in kill-blind' }]);
  const failure = async () =>
    (await client.workflow.getHandle('kill-blind').describe()).raw.pendingActivities[0].lastFailure;
  await expect.poll(failure).toMatchObject({ applicationFailureInfo: { type: 'unconfirmed' } });
  await oncely.confirm((await oncely.list())[0].id, { result: 'seen' });
  expect([await result, keys('kill-blind').length]).toEqual(['seen', 1]);
});

test('after a kill a keyed activity runs again with the same key, and a searchable one is found', {
  tags: 'crash',
}, async () => {
  expect(await call('keyed', 'kill-keyed')).toBe('sent');
  const [first] = keys('kill-keyed');
  expect(keys('kill-keyed')).toEqual([first, first]);
  expect([await call('searchable', 'kill-search'), keys('kill-search').length]).toEqual(['found', 1]);
  expect(await oncely.list({ state: 'unconfirmed' })).toEqual([]);
});

test("an ID that the workflow gives holds across its runs, and Temporal's own numbers do not", async () => {
  await call('blind', 'named', { runs: 3, options: { activityId: 'welcome' } });
  await call('blind', 'numbered', { runs: 3 });
  expect([keys('named').length, new Set(keys('numbered')).size]).toEqual([1, 3]);
});

test('a refusal with a final failure as its cause ends the activity with that failure', async () => {
  const error = await call('declined', 'declined').catch((error) => error);
  expect(error.cause.cause).toMatchObject({ type: 'declined', message: 'No funds' });
});
