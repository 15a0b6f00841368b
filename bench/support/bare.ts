import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { startProcess } from '../../test/support/home.ts';
import { scratch } from '../../test/support/scratch.ts';

export async function bareBundle() {
  const workflowsPath = join(import.meta.dirname, 'bare-workflows.js');
  const path = join(scratch(), 'bundle.js');
  writeFileSync(path, (await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') })).code);
  return path;
}

export function startBareWorker(address, bundle) {
  return startProcess([process.execPath, join(import.meta.dirname, 'bare-worker.js'), address, bundle]);
}

export function startBareClient(address) {
  return startProcess([process.execPath, join(import.meta.dirname, 'bare-client.js'), address]);
}

/** The server's own address. A program without oncely would not go through the keeper's gateway. */
export const serverAddress = (home) => `127.0.0.1:${home.processes().orders.server.port}`;

/** Starts a worker without oncely on the home's engine, on the queue `bare`. Gives a function that runs one of its workflows. */
export async function bareOn(home) {
  await home.json(['up']);
  const client = await home.keylessTemporal();
  startBareWorker(serverAddress(home), await bareBundle());
  const run = (type, ...args) =>
    client.workflow.execute(type, { taskQueue: 'bare', workflowId: randomUUID(), args });
  await run('inParallel', 1);
  return run;
}
