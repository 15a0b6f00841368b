import { expect, test } from 'vitest';
import { receiver } from '../reminders/receiver.ts';
import { testHome } from '../support/home.ts';

const home = testHome();
const oncely = await home.sdk();

async function ended(status, timing = { in: '0s' }) {
  const { url, requests } = await receiver((response, count) =>
    response.writeHead(count > 2 ? 200 : status).end(),
  );
  const { id } = await oncely.remind({ text: 'Deploy', webhook: url, ...timing });
  return { ...(await oncely.wait(id)), requests };
}

test('an unconfirmed reminder that a person confirms is done, and is not sent again', async () => {
  const { id, state, error, requests } = await ended(500);
  expect([state, error.message]).toEqual(['unconfirmed', expect.stringContaining(`oncely confirm ${id}`)]);
  const { value } = await home.json(['confirm', id]);
  expect([value.state, value.error, value.deliveries[0].state]).toEqual(['done', undefined, 'delivered']);
  for (const verb of ['retry', 'confirm'])
    await expect(oncely[verb](id)).rejects.toMatchObject({ code: 'wrong_state' });
  expect(requests).toHaveLength(1);
});

test('of two doubts, one is confirmed and only the other is sent again', async () => {
  const { id, deliveries, requests } = await ended(500, { every: '1s', count: 2 });
  expect(await oncely.confirm(id, { delivery: deliveries[0].key })).toMatchObject({ state: 'unconfirmed' });
  await oncely.retry(id);
  expect(await oncely.wait(id)).toMatchObject({ state: 'done' });
  expect(requests.slice(2).map(({ key }) => key)).toEqual([deliveries[1].key]);
});

test('a dismissed failure leaves the top of the list, until it fails again', async () => {
  const { id } = await ended(404);
  const pending = await oncely.remind({ text: 'Later', in: '1h' });
  const first = async () => (await oncely.list())[0].id;
  expect(await first()).toBe(id);
  expect(await oncely.dismiss(id)).toMatchObject({ state: 'failed', dismissed: true });
  expect(await first()).toBe(pending.id);
  await oncely.retry(id);
  expect([(await oncely.wait(id)).state, await first()]).toEqual(['failed', id]);
});
