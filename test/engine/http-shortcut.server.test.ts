import { once } from 'node:events';
import { get } from 'node:http';
import { expect, test } from 'vitest';
import { withHttpShortcut } from '../../src/engine/http-shortcut.ts';
import { embeddedService } from '../../src/engine/service.ts';
import { readEngineKeys } from '../../src/home/engine-keys.ts';
import { homeAt } from '../../src/home/home.ts';
import { homeWithEngine } from '../support/home.ts';

const home = homeWithEngine({ ONCELY_WORKER: 'off' });
const client = await home.temporal();
// The server listens before it can answer, and only the client waits for that.
await expect(client.workflow.getHandle('absent').describe()).rejects.toThrow('not found');
const keys = await readEngineKeys(homeAt(home.root));
const service = { ...embeddedService(home.processes().orders.server, keys), taskQueue: 'unserved' };
// In place of the gRPC client, so that a call which falls back on it shows.
const fallback = {
  start: () => Promise.reject(new Error('left to the client')),
  describe: async () => 'left to the client',
  wait: () => Promise.reject(new Error('left to the client')),
};
const shortcut = (on = service) => withHttpShortcut(async () => on, fallback);
const runs = async (id) => (await shortcut().describe(id)) === 'RUNNING';
const start = (workflowId, on) =>
  shortcut(on)
    .start('idle', {
      workflowId,
      args: [{ notes: 'ü "x"', metadata: {}, data: 1 }],
      staticSummary: 'A summary',
      workflowIdConflictPolicy: 'USE_EXISTING',
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
    })
    .then(
      () => true,
      () => false,
    );

test.each(['plain', 'a:b@c+d=e.f', 'ends:cancel'])(
  '%s starts once, as the client would start it',
  async (id) => {
    expect([await runs(id), await start(id), await start(id)]).toEqual([false, true, true]);
    const handle = client.workflow.getHandle(id);
    const [{ workflowExecutionStartedEventAttributes: started }] = (await handle.fetchHistory()).events;
    expect(JSON.parse(Buffer.from(started.input.payloads[0].data))).toEqual({
      notes: 'ü "x"',
      metadata: {},
      data: 1,
    });
    expect([await (await handle.describe()).staticSummary(), await runs(id)]).toEqual(['A summary', true]);

    const closed = shortcut()
      .wait(id, new AbortController().signal)
      .then(() => true);
    await handle.terminate();
    expect([await closed, await runs(id), await start(id)]).toEqual([true, false, false]);
  },
);

test('an ID that is no single part of a path, and an outside service, are left to the client', async () => {
  expect([await start('plain/terminate'), await start('other', { ...service, http: undefined })]).toEqual([
    false,
    false,
  ]);
});

test.each(['pages.example', '127.0.0.1'])('the server refuses a request under the name %s', async (name) => {
  const host = `${name}:${new URL(service.http).port}`;
  const url = `${service.http}/api/v1/namespaces/default`;
  const [response] = await once(get(url, { headers: { host } }), 'response');
  expect(response.resume().statusCode).toBe(403);
});
