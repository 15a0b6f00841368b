import { expect, test } from 'vitest';
import { freshStore } from '../support/store.ts';

test('the server gives up on a machine that has been silent for 30 s, and so frees the lock that it held', async () => {
  const store = await freshStore();
  const ofSocket = async (name) => Number((await store.query(`show tcp_${name}`)).rows[0][`tcp_${name}`]);
  const probing = (await ofSocket('keepalives_interval')) * (await ofSocket('keepalives_count'));
  expect([(await ofSocket('keepalives_idle')) + probing, await ofSocket('user_timeout')]).toEqual([
    30, 30_000,
  ]);
});
