import { expect, test } from 'vitest';
import { runIsolated } from './isolated.ts';

test.for(['claude', 'codex', 'opencode', 'opencode2'])(
  'the real %s starts no program from the repository’s settings while it may only read',
  async (agent, { skip }) => {
    const { work, ran, printed } = await runIsolated('project-settings-scenario.mjs', agent, skip);
    expect(work.state, printed).toBe('waiting');
    expect(ran).toEqual([]);
  },
);
