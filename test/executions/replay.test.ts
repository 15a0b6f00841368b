import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { ROOT } from '../support/home.ts';

// The crash campaign recorded it. A post ends in event 279, and `notePhase` two workflow tasks later, in event 289.
test('a work replays in which a post ended while a local activity outlasted its workflow task', async () => {
  const history = JSON.parse(readFileSync(join(ROOT, 'test/fixtures/slow-local-activity.json'), 'utf8'));
  const workflowBundle = { codePath: join(ROOT, 'dist/workflows.js') };
  await expect(Worker.runReplayHistory({ workflowBundle }, history, 'work-143')).resolves.toBeUndefined();
});
