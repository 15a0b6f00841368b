import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { asyncLocalStorage } from '@temporalio/activity';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test, vi } from 'vitest';
import { mainActivities } from '../../src/activities/reminder.ts';
import { Backend } from '../../src/client/backend.ts';
import { draftReminder } from '../../src/reminders/admit.ts';
import { deliver, withdraw } from '../../src/reminders/deliver.ts';
import { ownDestinations } from '../../src/reminders/options.ts';
import { readDeliveries, reopenDeliveries } from '../../src/store/deliveries.ts';
import { addExecution } from '../../src/store/executions.ts';
import { readInbox } from '../../src/store/inbox.ts';
import { NotYet } from '../../src/store/once.ts';
import { useForwardProxy } from '../support/forward-proxy.ts';
import { isAlive, testHome } from '../support/home.ts';
import { receiver } from './receiver.ts';

/** One due occurrence in a store of its own. The test stands in for Temporal, and calls again without waiting. */
async function due(options, home = testHome()) {
  home.enter();
  const backend = new Backend({ home: home.root, cwd: home.cwd });
  onTestFinished(() => backend.close());
  const store = await backend.store();
  const input = { text: 'hello', in: '0s', ...options };
  const draft = await draftReminder(store, 'r.1', input, await ownDestinations(store, backend, input));
  await addExecution(store, draft);
  const dueAt = Date.now() + 60_000;
  const delivery = { channel: draft.request.channels[0], dueAt, late: false, missed: 0, round: 0 };
  const attempt = (change) => deliver(store, 'r.1', { ...delivery, ...change });
  return {
    home,
    store,
    attempt,
    withdraw: () => withdraw(store, 'r.1', delivery),
    inbox: async () => (await readInbox(store, {})).map(({ entry }) => entry),
    async finish(change) {
      await expect.poll(() => attempt(change)).toBeDefined();
      return (await readDeliveries(store, 'r.1'))[0];
    },
  };
}

test("a webhook carries its key and a signature that Standard Webhooks' own library accepts", async () => {
  const { url, requests } = await receiver();
  const { finish, home } = await due({ webhook: url, session: 's' });
  const { key, state } = await finish();
  const [{ headers, body }] = requests;
  expect([state, headers['idempotency-key']]).toEqual(['delivered', key]);
  expect(headers['webhook-id']).not.toContain('.');
  const secret = readFileSync(join(home.root, 'webhook-secret'), 'utf8');
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ key, text: 'hello', session: 's' });
});

test('a channel from config.json signs with its own secret, whatever the case of its name', async () => {
  const { url, requests } = await receiver();
  const [home, secret] = [testHome(), `whsec_${btoa('a secret of some length')}`];
  home.configure({ channels: { Team: { webhook: url, secret } } });
  await (await due({ to: ['TEAM'] }, home)).finish();
  expect(new Webhook(secret).verify(requests[0].body, requests[0].headers)).toMatchObject({ text: 'hello' });
});

test.each([
  [302, 'failed'],
  [404, 'failed'],
  [500, 'unconfirmed'],
])(
  'a blind webhook that answers %i gets one request, ends %s and is reported once',
  async (status, state) => {
    const { url, requests } = await receiver((response) =>
      response.writeHead(status, { location: '/on' }).end(),
    );
    const { finish, inbox } = await due({ webhook: `${url}/private-path` });
    await finish();
    expect(await finish()).toMatchObject({ state, reason: expect.stringContaining(String(status)) });
    expect(requests).toHaveLength(1);
    expect(await inbox()).toMatchObject([
      { kind: 'report', text: expect.stringContaining('oncely retry r.1') },
    ]);
    expect(JSON.stringify(await inbox())).not.toContain('private-path');
  },
);

test('an attempt from before a failure sends nothing beside the retry', async () => {
  const { url, requests } = await receiver((response, number) =>
    response.writeHead(number === 1 ? 403 : 200).end(),
  );
  const { attempt, store } = await due({ webhook: url });
  expect(await attempt()).toBe('failed');
  const [retry] = await reopenDeliveries(store, 'r.1');
  await attempt();
  expect([await attempt(retry), requests.length]).toEqual(['delivered', 2]);
});

test('a reminder whose retry was reopened and never sent does not end done', async () => {
  const { attempt, store } = await due({ run: 'exit 1' });
  await attempt();
  await reopenDeliveries(store, 'r.1');
  const context = { info: { workflowExecution: { workflowId: 'r.1' } } };
  const end = await asyncLocalStorage.run(context, () => mainActivities({ store }).closeReminder(false));
  expect(end.state).toBe('failed');
});

test('429 is no doubt: the webhook is tried again when it says', async () => {
  const { url } = await receiver((response, number) =>
    response.writeHead(number === 1 ? 429 : 200, { 'retry-after': '120' }).end(),
  );
  const { attempt } = await due({ webhook: url });
  const wait = await attempt().catch((error) => error);
  expect(wait.until).toBeGreaterThan(Date.now() + 60_000);
  expect(await attempt()).toBe('delivered');
});

test('a refused connection is no doubt: it ends failed', async () => {
  const { url, stop } = await receiver();
  await stop();
  const { finish } = await due({ webhook: url });
  expect(await finish()).toMatchObject({ state: 'failed', reason: 'cannot connect (ECONNREFUSED)' });
});

test('chat services get their own shapes, within their limits and with mentions inert', async () => {
  const { url, requests } = await receiver();
  const text = `<!channel> @everyone & ${'é'.repeat(5000)}`;
  for (const format of ['slack', 'discord', 'ntfy'])
    await (await due({ webhook: url, format, text })).finish({ late: true, missed: 2 });
  const [slack, discord, ntfy] = requests.map(({ body }) => body);
  expect(JSON.parse(slack).text).toContain('\n&lt;!channel&gt; @everyone &amp; é');
  expect(JSON.parse(discord).allowed_mentions).toEqual({ parse: [] });
  expect(JSON.parse(discord).content).toHaveLength(2000);
  expect(ntfy).toMatch(/^\(late: due .* UTC; 2 earlier times missed\)\n<!channel> .*é…$/);
  expect(Buffer.byteLength(ntfy)).toBeLessThan(4096);
});

test('a command gets the text on stdin, and nowhere else', async () => {
  const text = '$(touch marker) `touch marker` "quoted"\nsecond line';
  const { finish, home } = await due({ text, run: 'cat > stdin; { ps -o args= -p $$; env; } > rest' });
  expect((await finish()).state).toBe('delivered');
  expect(readFileSync(join(home.cwd, 'stdin'), 'utf8')).toBe(text);
  expect(readFileSync(join(home.cwd, 'rest'), 'utf8')).not.toContain('second line');
  expect(existsSync(join(home.cwd, 'marker'))).toBe(false);
});

test.each([
  ['echo out of paper >&2; exit 3', 'status 3: out of paper'],
  [['oncely-no-such-program'], 'missing'],
])('the command %j ends failed, with its reason', async (run, reason) => {
  const { finish } = await due({ run });
  expect(await finish()).toMatchObject({ state: 'failed', reason: expect.stringContaining(reason) });
});

test('a command past its timeout is stopped with its children, and ends unconfirmed', async () => {
  const { finish, home } = await due({ run: 'sleep 30 & echo $! > pid; wait', timeout: '3s' });
  expect((await finish()).state).toBe('unconfirmed');
  expect(isAlive(Number(readFileSync(join(home.cwd, 'pid'), 'utf8')))).toBe(false);
});

test.runIf(process.platform === 'linux')(
  'a desktop notification shows markup and options as text',
  async () => {
    const { finish, home } = await due({ to: ['desktop'], text: '--help <b>' });
    const program = home.write('bin/notify-send', `#!/bin/sh\nprintf '%s\\n' "$@" > ${home.cwd}/args`);
    chmodSync(program, 0o755);
    vi.stubEnv('PATH', dirname(program));
    onTestFinished(() => vi.unstubAllEnvs());
    await finish();
    expect(readFileSync(join(home.cwd, 'args'), 'utf8')).toContain('--\nReminder\n--help &lt;b&gt;\n');
  },
);

test('a cancel that comes first keeps a later attempt from sending', async () => {
  const { url, requests } = await receiver();
  const { attempt, withdraw } = await due({ webhook: url });
  expect([await withdraw(), await attempt(), requests.length]).toEqual(['cancelled', 'cancelled', 0]);
});

test('a cancel after a request without an answer does not claim to have won', async () => {
  const { url } = await receiver((response) => response.destroy());
  const { attempt, withdraw } = await due({ webhook: url, idempotent: true });
  await expect(attempt()).rejects.toThrow(NotYet);
  await expect.poll(withdraw).toBe('unconfirmed');
});

test('Discord is asked to confirm the message, and the address keeps its query and its login', async () => {
  const { url, requests } = await receiver();
  const webhook = `${url.replace('//', '//ana:p%40ss@')}/hook?thread_id=7`;
  await (await due({ webhook, format: 'discord' })).finish();
  expect(requests).toMatchObject([
    { url: '/hook?thread_id=7&wait=true', headers: { authorization: `Basic ${btoa('ana:p@ss')}` } },
  ]);
});

test("a webhook goes through the user's proxy, and a tunnel that the proxy refuses is no doubt", async () => {
  const { url, requests } = await receiver();
  const proxy = await useForwardProxy();
  expect(await (await due({ webhook: proxy.notLoopback(url) })).finish()).toMatchObject({
    state: 'delivered',
  });
  expect([proxy.requests.length, requests.length]).toEqual([1, 1]);

  const secure = proxy.notLoopback(url).replace('http:', 'https:');
  expect(await (await due({ webhook: secure })).finish()).toMatchObject({ state: 'failed' });
  expect(proxy.requests.at(-1)).toBe(`CONNECT ${new URL(secure).host}`);
});
