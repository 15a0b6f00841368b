import { expect, onTestFinished, test, vi } from 'vitest';
import { Backend } from '../../src/client/backend.ts';
import { scratch } from '../support/scratch.ts';

const notReady = new Error('Workflow Update failed', {
  cause: Object.assign(new Error('Workflow Task in failed state'), { code: 9 }),
});

test('an update that a recovering workflow turns away is sent again, and at last explained', {
  tags: 'crash',
}, async () => {
  // The client connects only when it is used, and these calls do not use it.
  vi.stubEnv('TEMPORAL_ADDRESS', '127.0.0.1:1').stubEnv('ONCELY_WORKER', 'off');
  const backend = new Backend({ home: scratch() });
  onTestFinished(() => backend.close());

  const recovers = vi.fn(async () => 'taken').mockRejectedValueOnce(notReady);
  expect(await backend.temporal(recovers)).toBe('taken');
  await expect(backend.temporal(() => Promise.reject(notReady))).rejects.toMatchObject({
    code: 'engine',
    message: expect.stringContaining('Try again'),
  });
});
