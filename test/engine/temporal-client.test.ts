import { expect, test } from 'vitest';
import { freePort } from '../../src/engine/ports.ts';
import { openClient } from '../../src/engine/temporal-client.ts';

test('a call that waits for its retry fails when the client is closed, and throws nothing elsewhere', async () => {
  const { client, close } = openClient({
    connection: { address: `127.0.0.1:${await freePort()}` },
    namespace: 'n',
  });
  const call = client.workflowService.getSystemInfo({});
  const TRANSIENT_FAILURE = 3;
  await expect
    .poll(() => client.connection.client.getChannel().getConnectivityState(false))
    .toBe(TRANSIENT_FAILURE);
  await close();
  await expect(call).rejects.toMatchObject({ details: 'closed' });
});
