import { expect, onTestFinished, test, vi } from 'vitest';
import { createLogger } from '../../src/home/log.ts';

test('no secret reaches a log, by its key or by its value', () => {
  vi.stubEnv('GITEA_TOKEN', 'from-the-environment');
  onTestFinished(() => vi.unstubAllEnvs());
  const lines = [];
  createLogger('test', { write: (line) => lines.push(line) }).error(
    {
      workflowId: 'w',
      headers: { authorization: 'by-its-key' },
      error: new Error('postgres://me:in-a-url"too@db failed'),
    },
    'sent from-the-environment',
  );
  expect(JSON.parse(lines[0])).toMatchObject({ workflowId: 'w', msg: 'sent [redacted]' });
  expect(lines[0]).not.toMatch(/by-its-key|in-a-url|from-the-environment/);
});
