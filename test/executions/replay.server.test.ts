import { join } from 'node:path';
import { Client } from '@temporalio/client';
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Worker } from '@temporalio/worker';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ROOT, testHome } from '../support/home.ts';

const bundle = (workflowInterceptorModules) =>
  bundleWorkflowCode({
    workflowsPath: join(import.meta.dirname, 'slow-local-activity.ts'),
    workflowInterceptorModules,
    logger: new DefaultLogger('ERROR'),
  });

// If the last assertion fails after an upgrade of Temporal's SDK, the fault is gone, and local-results.ts can be deleted.
test("a history with a slow local activity replays, though not with Temporal's SDK alone", async () => {
  const { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: namespace } = testHome().env;
  const connection = await NativeConnection.connect({ address });
  onTestFinished(() => connection.close());
  const workflowBundle = await bundle([join(ROOT, 'src/workflows/local-results.ts')]);
  const { workflow } = new Client({ connection, namespace });
  async function countTasksAfterPost() {
    const { events } = await workflow.getHandle('race').fetchHistory();
    const posted = events.findIndex((event) => event.activityTaskCompletedEventAttributes);
    return posted < 0
      ? 0
      : events.slice(posted).filter((event) => event.workflowTaskCompletedEventAttributes).length;
  }
  const nothing = async () => {};
  const activities = {
    post: nothing,
    afterPost: nothing,
    slowLocal: () => vi.waitUntil(countTasksAfterPost, { timeout: 90_000, interval: 100 }),
  };
  const options = { taskQueue: 'race', workflowId: 'race', workflowTaskTimeout: '3 seconds' };
  const worker = await Worker.create({
    connection,
    namespace,
    taskQueue: 'race',
    workflowBundle,
    activities,
  });
  await worker.runUntil(workflow.execute('race', options));

  const history = await workflow.getHandle('race').fetchHistory();
  await Worker.runReplayHistory({ workflowBundle }, history);
  await expect(Worker.runReplayHistory({ workflowBundle: await bundle([]) }, history)).rejects.toThrow(
    /nondeterminism/i,
  );
});
