import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchdAgent, systemdUnit } from '../../src/engine/at-login.ts';
import { testHome } from '../support/home.ts';
import { scratch } from '../support/scratch.ts';
import { acceptedUpdates } from '../support/updates.ts';
import { receiver, statesOf } from './receiver.ts';

const user = scratch();
const home = testHome({ HOME: user, XDG_CONFIG_HOME: join(user, '.config') });
const oncely = await home.sdk();
const client = await home.temporal();

const texts = async (session) => (await oncely.inbox({ session })).map(({ text }) => text);

test('the command prints the next times with their zone', async () => {
  const args = ['remind', 'Stand-up', '--cron', '0 9 * * *', '--tz', 'asia/tokyo', '--id', 'stand-up'];
  const [first, again] = [await home.run(args), await home.run(args)];
  expect(first.stdout.match(/09:00:00 Asia\/Tokyo/g)).toHaveLength(3);

  expect(again).toMatchObject({ status: 0, stdout: first.stdout, stderr: '' });
});

test('the same ID and words are one reminder, and other words are refused', async () => {
  const first = await oncely.remind({ id: 'tea', text: 'Tea', in: '10m' });
  expect(await oncely.remind({ id: 'tea', text: 'Tea', in: '10m' })).toMatchObject({ next: first.next });
  await expect(oncely.remind({ id: 'tea', text: 'Tea', in: '11m' })).rejects.toMatchObject({
    code: 'id_conflict',
  });
});

test.each([
  [{ text: ' ' }, 'bad_input'],
  [{ text: 'é'.repeat(40_000) }, 'too_large'],
  [{ to: ['nowhere'] }, 'bad_input'],
  [{ webhook: 'file:///notes' }, 'bad_input'],
  [{ idempotent: true }, 'bad_input'],
  [{ issue: 99 }, 'not_found'],
])('bad request %# is refused, and nothing is stored', async (options, code) => {
  await expect(oncely.remind({ id: 'bad', text: 'x', in: '1m', ...options })).rejects.toMatchObject({ code });
  await expect(oncely.show('bad')).rejects.toMatchObject({ code: 'not_found' });
});

test("the inbox streams a session's reminders, and only those", async () => {
  const follower = home.start(['inbox', '--follow', '--json', '--session', 'a/b ü']);
  await oncely.wait((await oncely.remind({ text: 'other', in: '0s', session: 'a/b' })).id);
  await oncely.remind({ text: 'mine', in: '0s', session: 'a/b ü' });
  await expect.poll(() => follower.output.stdout).toContain('\n');
  follower.child.kill();
  expect(JSON.parse(follower.output.stdout)).toMatchObject({ text: 'mine', kind: 'reminder' });
});

test('a hung and a failing channel hold up neither the inbox nor later occurrences', async () => {
  const held = [];
  const { url } = await receiver((response) => held.push(response));
  const channels = { to: ['inbox'], webhook: url, run: 'exit 1', timeout: '5m' };
  const { id } = await oncely.remind({
    text: 'tick',
    in: '0s',
    every: '1s',
    count: 3,
    session: 'hung',
    ...channels,
  });
  await expect.poll(() => held).toHaveLength(3);
  for (const response of held) response.end();
  expect(await oncely.wait(id)).toMatchObject({ state: 'failed', progress: '6 delivered, 3 failed' });
  const arrived = (await oncely.inbox({ session: 'hung' })).filter(({ kind }) => kind === 'reminder');
  expect(arrived.map(({ dueAt }) => (Date.parse(dueAt) - Date.parse(arrived[0].dueAt)) % 1000)).toEqual([
    0, 0, 0,
  ]);
});

test("a delivery's key is its activity's ID, and the history holds no address and no command", async () => {
  const { url, requests } = await receiver();
  const { id } = await oncely.remind({ text: 'x', in: '0s', webhook: `${url}/s3cret`, run: 'true s3cret' });
  await oncely.wait(id);
  const { events } = await client.workflow.getHandle(id).fetchHistory();
  expect(events.map((event) => event.activityTaskScheduledEventAttributes?.activityId)).toContain(
    requests[0].key,
  );
  expect(
    Buffer.concat(events.map((event) => event.constructor.encode(event).finish())).includes('s3cret'),
  ).toBe(false);
  await expect.poll(() => existsSync(join(home.root, 'secrets', `${id}.json`))).toBe(false);
});

test('retry sends only what failed, under the same key, while the reminder goes on', async () => {
  const { url, requests } = await receiver((response, number) =>
    response.writeHead(number === 1 ? 400 : 200).end(),
  );
  const { id } = await oncely.remind({
    text: 'x',
    in: '0s',
    every: '1h',
    to: ['inbox'],
    webhook: url,
    session: 'retry',
  });
  await expect
    .poll(async () => statesOf(await oncely.show(id)))
    .toEqual({ inbox: 'delivered', webhook: 'failed' });
  const retried = await oncely.retry(id);
  expect([retried.state, statesOf(retried).webhook]).toEqual(['scheduled', 'delivered']);
  expect(requests.map(({ key }) => key)).toEqual([requests[0].key, requests[0].key]);
  expect(await texts('retry')).toHaveLength(2);
  await expect(oncely.retry(id)).rejects.toMatchObject({ code: 'wrong_state' });
});

test('a snooze puts a reminder off, and brings a delivered one back', async () => {
  const later = await oncely.remind({ text: 'later', in: '1h' });
  expect(Date.parse((await oncely.snooze(later.id)).next[0]) - Date.parse(later.next[0])).toBe(600_000);
  const { id } = await oncely.wait((await oncely.remind({ text: 'back', in: '0s', session: 'snooze' })).id);
  await oncely.snooze(id, '250ms');
  await oncely.wait(id);
  expect(await texts('snooze')).toEqual(['back', 'back']);
  for (const { dueAt, deliveredAt } of await oncely.inbox()) expect(deliveredAt >= dueAt).toBe(true);
});

test('a snooze that is malformed, or that a pause forbids, is refused before it enters the history', async () => {
  const { id } = await oncely.remind({ text: 'validated', in: '1h' });
  const handle = client.workflow.getHandle(id);
  await expect(handle.executeUpdate('snooze', { args: ['soon'] })).rejects.toMatchObject({
    cause: { type: 'bad_input' },
  });
  await oncely.pause(id);
  await expect(oncely.snooze(id)).rejects.toMatchObject({ code: 'wrong_state' });
  expect(await acceptedUpdates(handle)).toEqual(['pause']);
});

test('a paused reminder stays silent, and goes on when resumed', async () => {
  const { id } = await oncely.remind({ text: 'tick', every: '1s', session: 'pause' });
  expect((await oncely.pause(id)).paused).toBe(true);
  const paused = Date.now();
  await oncely.wait((await oncely.remind({ text: 'the pause is over', in: '1500ms' })).id);
  const resumed = Date.now();
  await oncely.resume(id);
  const sincePause = async () =>
    (await oncely.inbox({ session: 'pause' }))
      .map(({ dueAt }) => Date.parse(dueAt))
      .filter((due) => due > paused);
  await expect.poll(sincePause).not.toEqual([]);
  expect(Math.min(...(await sincePause()))).toBeGreaterThan(resumed);
  expect((await oncely.cancel(id)).state).toBe('cancelled');
  await expect(oncely.resume(id)).rejects.toMatchObject({ code: 'wrong_state' });
});

test('a cancel that finds the request at the receiver says that the delivery won', async () => {
  const held = [];
  const { url } = await receiver((response) => held.push(response));
  const { id } = await oncely.remind({ text: 'x', in: '0s', webhook: url, timeout: '5m' });
  await expect.poll(() => held).toHaveLength(1);
  const cancelling = oncely.cancel(id);
  const pending = async () => (await client.workflow.getHandle(id).describe()).raw.pendingActivities;
  await expect
    .poll(async () => (await pending()).map(({ activityId }) => activityId).join())
    .toContain('withdraw');
  held[0].end();
  expect(await cancelling).toMatchObject({ state: 'done', deliveries: [{ state: 'delivered' }] });
});

test('cancels that race with deliveries each say which won', async () => {
  await Promise.all(
    [0, 100, 200, 400, 800, 60_000].map(async (ms) => {
      const session = `race ${ms}`;
      const { state } = await oncely.cancel((await oncely.remind({ text: 'x', in: `${ms}ms`, session })).id);
      expect([state, (await texts(session)).length]).toEqual(
        state === 'done' ? ['done', 1] : ['cancelled', 0],
      );
    }),
  );
});

test('a reminder comments on an issue', async () => {
  await oncely.file({ text: '# Renew the certificate\n\nIt ends soon.', one: true, yes: true });
  await oncely.wait((await oncely.remind({ text: 'One week left', in: '0s', issue: 1 })).id);
  expect((await oncely.issue(1)).comments).toMatchObject([
    { body: expect.stringContaining('One week left') },
  ]);
});

test('a reminder goes on in a new run before its history grows long, and takes its open delivery along', {
  tags: 'crash',
}, async () => {
  const held = [];
  const { url } = await receiver((response) => held.push(response));
  const { id } = await oncely.remind({ text: 'x', in: '0s', every: '1h', webhook: url, timeout: '5m' });
  await expect.poll(() => held).toHaveLength(1);
  const handle = client.workflow.getHandle(id);
  for (const { runId } = await handle.describe(); (await handle.describe()).runId === runId; )
    await oncely.resume(id);
  const pending = async () => (await handle.describe()).raw.pendingActivities;
  await expect.poll(pending).toHaveLength(1);
  held[0].end();
  await expect.poll(pending).toEqual([]);
  const reminder = await oncely.show(id);
  expect([statesOf(reminder), held.length]).toEqual([{ webhook: 'delivered' }, 1]);
  expect(Date.parse(reminder.next[0]) - Date.parse(reminder.deliveries[0].dueAt)).toBe(3_600_000);
});

test('any Temporal client can start a reminder, but cannot name an address or a command', async () => {
  const start = (workflowId, input) =>
    client.workflow.execute('reminder', { workflowId, taskQueue: client.taskQueue, args: [input] });
  const input = { text: 'From the Web UI', in: '100ms', session: 'ui' };
  expect(await start('from-ui', input)).toEqual({ state: 'done' });
  expect(await start('from-ui', input)).toEqual({ state: 'done' });
  const { url, requests } = await receiver();
  for (const extra of [{ run: 'true' }, { webhook: url }, { to: [url] }, { in: 5 }]) {
    const error = await start('harmful', { ...input, ...extra }).catch((error) => error);
    expect(error.cause.cause?.type ?? error.cause.type).toBe('bad_input');
  }
  expect([await texts('ui'), requests]).toEqual([['From the Web UI'], []]);
});

test.runIf(process.platform === 'linux')(
  'up --at-login enables a user unit, and --no-at-login removes it',
  async () => {
    const wanted = join(user, '.config/systemd/user/default.target.wants');
    const env = { HTTPS_PROXY: (await receiver()).url, no_proxy: '127.0.0.1', NODE_EXTRA_CA_CERTS: 'ca.pem' };
    expect((await home.run(['up', '--at-login'], { env })).status).toBe(0);
    const unit = realpathSync(join(wanted, readdirSync(wanted)[0]));
    const kept = { ...env, NODE_EXTRA_CA_CERTS: join(home.cwd, 'ca.pem'), ONCELY_HOME: home.root };
    for (const [name, value] of Object.entries(kept))
      expect(readFileSync(unit, 'utf8')).toContain(`Environment="${name}=${value}"`);
    await home.run(['up', '--no-at-login']);
    expect([readdirSync(wanted), existsSync(unit)]).toEqual([[], false]);
  },
);

test('a path stays one word in a unit and in an agent', () => {
  const command = ['/my node', '/100% "$a" <&>'];
  expect(systemdUnit(command, {})).toMatch(/^\[Unit\]\n.*\n\[Service\]\n.*\n\[Install\]\n/s);
  expect(systemdUnit(command, {})).toContain('ExecStart="/my node" "/100%% \\"$$a\\" <&>"');
  expect(launchdAgent('oncely', command, {})).toContain('<string>/100% "$a" &lt;&amp;&gt;</string>');
});
