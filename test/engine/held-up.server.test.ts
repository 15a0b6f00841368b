import { join } from 'node:path';
import { NativeConnection, Worker } from '@temporalio/worker';
import { expect, onTestFinished, test } from 'vitest';
import { NO_TIME_LIMIT } from '../../worker/no-time-limit.ts';
import { homeWithEngine } from '../support/home.ts';

const home = homeWithEngine();

test('workflow code that stands still is not broken off, and the next workflow can be cancelled', async () => {
  const client = await home.temporal();
  const connection = await NativeConnection.connect(client.settings);
  onTestFinished(() => connection.close());
  const taskQueue = 'held-up';
  const workflowsPath = join(import.meta.dirname, 'held-up-workflows.js');
  const worker = await Worker.create({ connection, taskQueue, workflowsPath, ...NO_TIME_LIMIT });
  const run = (type) =>
    client.workflow.execute(type, {
      workflowId: type,
      taskQueue,
      workflowTaskTimeout: '1 minute',
      workflowRunTimeout: '1 minute',
    });

  await worker.runUntil(async () => {
    await run('heldUp');
    expect(await run('isCancellable')).toBe(true);
  });
});
