import { expect, onTestFinished, test, vi } from 'vitest';
import { OncelyError } from '../../src/contracts/errors.ts';
import { NotYet, once, Unconfirmed } from '../../src/store/once.ts';
import { freshStore } from '../support/store.ts';

/** An effect on a receiver that keeps what it got. Only the clock is faked, so that leases can lapse. */
async function setUp(receiver) {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const store = await freshStore();
  const got = [];
  const deliver = async () => got.push('sent');
  const attempt = (send = deliver, author = 'me') =>
    once(store, {
      key: 'k',
      author,
      receiver,
      deadlineMs: 10_000,
      send,
      find: async () => got.length || undefined,
    });
  /** An attempt that stops in the middle of sending, and goes on only when told. */
  const stall = async () => {
    const sending = vi.fn(() => new Promise((resolve) => Object.assign(sending, { resume: resolve })));
    const outcome = attempt(sending, 'stalled');
    await expect.poll(() => sending.resume).toBeDefined();
    return (result) => sending.resume(result) ?? outcome;
  };
  return { got, deliver, attempt, stall, lapse: () => vi.setSystemTime(Date.now() + 60_000) };
}

const lost = () => Promise.reject(new Error('socket hang up'));

test.each(['keyed', 'searchable', 'blind'])(
  '%s: attempts at once send once, and later ones get that result',
  async (receiver) => {
    const { got, attempt } = await setUp(receiver);
    await Promise.allSettled([attempt(), attempt(), attempt()]);
    expect([await attempt(undefined, 'later'), got]).toEqual([{ result: 1, author: 'me' }, ['sent']]);
  },
);

test.each(['keyed', 'searchable', 'blind'])('%s: nobody sends during a lease', async (receiver) => {
  const { got, attempt, stall } = await setUp(receiver);
  await stall();
  await expect(attempt()).rejects.toThrow(NotYet);
  expect(got).toEqual([]);
});

test.each(['keyed', 'searchable', 'blind'])(
  '%s: a failure that proves nothing was done is no doubt',
  async (receiver) => {
    const { got, attempt } = await setUp(receiver);
    await expect(attempt(() => Promise.reject(new NotYet('429', 0)))).rejects.toThrow('429');
    await expect(
      attempt(() => Promise.reject(new OncelyError('unreachable', 'no such program'))),
    ).rejects.toThrow(OncelyError);
    await attempt();
    expect(got).toEqual(['sent']);
  },
);

test('keyed: after a crash it is sent again, and the first result to be recorded stands', async () => {
  const { attempt, stall, lapse } = await setUp('keyed');
  const resume = await stall();
  lapse();
  expect(await attempt()).toEqual({ result: 1, author: 'me' });
  expect(await resume('late')).toEqual({ result: 1, author: 'me' });
});

test('searchable: a lost reply is found, not sent again', async () => {
  const { got, deliver, attempt } = await setUp('searchable');
  expect((await attempt(() => deliver().then(lost))).result).toBe(1);
  expect(got).toEqual(['sent']);
});

test('searchable: a request that lands late is waited for', async () => {
  const { got, deliver, attempt, lapse } = await setUp('searchable');
  await expect(attempt(lost, 'first')).rejects.toThrow(NotYet);
  await expect(attempt()).rejects.toThrow(NotYet);
  await deliver();
  lapse();
  expect([await attempt(), got]).toEqual([{ result: 1, author: 'first' }, ['sent']]);
});

test('searchable: a receiver that never confirms ends in a failure, which a retry may try again', async () => {
  const { attempt, lapse } = await setUp('searchable');
  for (let sends = 0; sends < 6; sends++, lapse()) await expect(attempt(lost)).rejects.toThrow(NotYet);
  await expect(attempt()).rejects.toMatchObject({ code: 'unreachable' });
  expect((await attempt()).result).toBe(1);
});

test('blind: a doubt is never sent again, and a late answer still clears it', async () => {
  const { got, attempt, stall, lapse } = await setUp('blind');
  const resume = await stall();
  lapse();
  await expect(attempt()).rejects.toThrow(Unconfirmed);
  await resume('late');
  expect([(await attempt()).result, got]).toEqual(['late', []]);
});

test('blind: a lost reply is unconfirmed at once and for good', async () => {
  const { got, attempt } = await setUp('blind');
  await expect(attempt(lost)).rejects.toThrow(Unconfirmed);
  await expect(attempt()).rejects.toThrow(Unconfirmed);
  expect(got).toEqual([]);
});
