import { expect, test } from 'vitest';
import { Relay } from '../../src/filing/relay.ts';

/** Work that prepares, sends in its turn, and is answered only when the test says so. */
function setUp() {
  const relay = new Relay();
  const events = [];
  const replies = {};
  const file = (name) =>
    relay.run(async (leg) => {
      events.push(`prepare ${name}`);
      const { turn } = leg;
      await turn.wait();
      events.push(`send ${name}`);
      await new Promise((resolve, reject) => Object.assign(replies, { [name]: { resolve, reject } }));
      await turn.answered();
      await leg.earlier;
      events.push(`record ${name}`);
    });
  return { relay, events, replies, file };
}

test('the next finding is prepared early, sent only after the answer, and recorded in order', async () => {
  const { relay, events, replies, file } = setUp();
  await file('a');
  const second = file('b');
  await expect.poll(() => events).toEqual(['prepare a', 'send a', 'prepare b']);
  replies.a.resolve();
  await second;
  replies.b.resolve();
  await relay.drain();
  expect(events.slice(3)).toEqual(['send b', 'record a', 'record b']);
});

test('when a finding has to wait, the next is not sent', async () => {
  const { events, replies, file } = setUp();
  await file('a');
  const second = file('b');
  replies.a.reject(new Error('rate limit'));
  await expect(second).rejects.toThrow('rate limit');
  expect(events).not.toContain('send b');
});
