import { expect, test } from 'vitest';
import { runIsolated } from './isolated.ts';

test('the real Codex calls oncely’s tools and hears its hook', async ({ skip }) => {
  const { seen, work, executions, printed } = await runIsolated('codex-tools-scenario.mjs', 'codex', skip);
  expect(work.state, printed).toBe('waiting');
  expect(seen['Find the cause'].results[0]).toContain('The greeting is misspelt');
  expect(executions.filter(({ summary }) => summary === 'Look for other typos')).toHaveLength(1);
  expect(seen['Say hello'].told).toContain('Plan mode is on');
});
