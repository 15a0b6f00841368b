import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LEAD_MS } from '../../src/contracts/reminder-state.ts';
import { identify } from '../../src/processes/identity.ts';
import { sendSignal } from '../../src/processes/signal.ts';
import { homeWithEngine } from '../support/home.ts';
import { scratch } from '../support/scratch.ts';
import { receiver, statesOf } from './receiver.ts';

const user = scratch();
const home = homeWithEngine({ HOME: user, XDG_CONFIG_HOME: join(user, '.config') });
const oncely = await home.sdk();

test('the command says once what a reboot does to reminders', { tags: 'crash' }, async () => {
  const args = ['remind', 'Stand-up', '--in', '1h'];
  expect([(await home.run(args)).stderr, (await home.run(args)).stderr]).toEqual([
    expect.stringContaining('--at-login'),
    '',
  ]);
});

/**
 * Sends one reminder to a blind webhook, a command and the inbox, and one to an idempotent webhook. Once all
 * three receivers hold a request, `strike` hits whichever workers sent them.
 */
async function struckInFlight(name, strike, afterwards = async () => {}) {
  const held = [];
  const blind = await receiver((response) => held.push(response));
  const keyed = await receiver((response, number) => (number === 1 ? held.push(response) : response.end()));
  const [ran, go] = [join(home.cwd, `${name}.ran`), join(home.cwd, `${name}.go`)];
  const run = `echo $PPID >> ${ran}; until [ -e ${go} ] || [ ! -e ${ran} ]; do sleep 0.1; done`;
  const common = { text: name, session: name, in: '0s', timeout: '5s' };
  const [first, second] = await Promise.all([
    oncely.remind({ ...common, to: ['inbox'], webhook: blind.url, run }),
    oncely.remind({ ...common, webhook: keyed.url, idempotent: true }),
  ]);
  await expect.poll(() => held.length === 2 && existsSync(ran)).toBe(true);
  await expect.poll(async () => statesOf(await oncely.show(first.id)).inbox).toBe('delivered');
  await strike();

  const ended = await Promise.all([oncely.wait(first.id), oncely.wait(second.id)]);
  home.write(`${name}.go`, '');
  for (const response of held) response.end();
  await afterwards();

  expect(ended.map(({ state }) => state)).toEqual(['unconfirmed', 'done']);
  expect(statesOf(await oncely.show(first.id))).toEqual({
    inbox: 'delivered',
    webhook: 'unconfirmed',
    command: 'unconfirmed',
  });
  expect(blind.requests).toHaveLength(1);
  expect(readFileSync(ran, 'utf8').trim().split('\n')).toHaveLength(1);
  expect(keyed.requests.length).toBeGreaterThan(1);
  expect(new Set(keyed.requests.map(({ key, body }) => key + body)).size).toBe(1);
  const kinds = (await oncely.inbox({ session: name })).map(({ kind }) => kind);
  expect(kinds.sort()).toEqual(['reminder', 'report', 'report']);
}

async function secondWorker() {
  const worker = home.start(['worker']);
  await expect.poll(() => worker.output.stdout).toContain('RUNNING');
  return worker;
}

test('a worker killed as requests arrive sends nothing blind twice, and repeats a keyed request', async () => {
  await struckInFlight('killed', () => home.kill('worker'));
});

test('the same holds with two workers', { tags: 'crash' }, async () => {
  const second = await secondWorker();
  await struckInFlight('two', async () => {
    second.child.kill('SIGKILL');
    await home.kill('worker');
  });
});

test('the same holds for a worker that is frozen past its timeout and then resumed', {
  tags: 'crash',
}, async () => {
  const frozen = home.processes().worker;
  let second;
  try {
    await struckInFlight(
      'frozen',
      async () => {
        await sendSignal(frozen, 'SIGSTOP');
        second = await secondWorker();
      },
      async () => {
        await sendSignal(frozen, 'SIGCONT');
        await sendSignal(identify(second.child.pid), 'SIGKILL');
        // Only the resumed worker is left to deliver this, so it has had its turn to repeat itself.
        await oncely.wait((await oncely.remind({ text: 'awake', in: '0s' })).id);
      },
    );
  } finally {
    await sendSignal(frozen, 'SIGCONT');
  }
});

test('a command that kills the worker runs once, and again only on retry', { tags: 'crash' }, async () => {
  const ran = join(home.cwd, 'killer.ran');
  const run = `if [ ! -e ${ran} ]; then echo first > ${ran}; kill -9 $PPID; else echo again >> ${ran}; fi`;
  const { id } = await oncely.remind({ text: 'boom', in: '0s', run, timeout: '5s' });
  expect((await oncely.wait(id)).state).toBe('unconfirmed');
  expect(readFileSync(ran, 'utf8')).toBe('first\n');
  expect((await oncely.retry(id)).state).toBe('done');
  expect(readFileSync(ran, 'utf8')).toBe('first\nagain\n');
});

/** Sets two reminders, and kills the engine before they are due. If that came too late, it allows more time. */
async function dueWhileOff(ms = 3000) {
  const began = Date.now();
  const set = (text, more) => oncely.remind({ text, in: `${ms}ms`, session: `${text} ${ms}`, ...more });
  const reminders = [await set('single'), await set('tick', { every: '1s', count: 1 })];
  await home.kill('keeper', 'server', 'worker');
  if (Date.now() < began + ms - LEAD_MS) return reminders;
  await oncely.up();
  return dueWhileOff(2 * ms);
}

test('what came due while everything was off arrives once and late, and a failure is not replayed', async () => {
  const refusing = await receiver((response) => response.writeHead(403).end());
  const failed = await oncely.remind({ text: 'refused', in: '0s', webhook: refusing.url });
  await oncely.wait(failed.id);
  const [single, recurring] = await dueWhileOff();
  const first = Date.parse(recurring.next[0]);
  await expect.poll(() => Date.now()).toBeGreaterThan(first + 2100);

  await oncely.inbox();
  expect(await oncely.status()).toMatchObject({ worker: { pid: expect.any(Number) } });
  await Promise.all([oncely.wait(single.id), oncely.wait(recurring.id)]);
  expect(await oncely.inbox({ session: single.session })).toMatchObject([
    { late: true, dueAt: single.next[0], missed: 0 },
  ]);
  const ticks = await oncely.inbox({ session: recurring.session });
  expect(ticks).toMatchObject([{ late: true }]);
  expect(ticks[0].missed).toBeGreaterThanOrEqual(2);
  expect(Date.parse(ticks[0].dueAt)).toBe(first + ticks[0].missed * 1000);
  expect(refusing.requests).toHaveLength(1);
});
