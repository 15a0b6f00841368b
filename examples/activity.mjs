// A worker of your own whose activity charges once, although its first reply is lost.
// Any Temporal service will do. The SDK only starts one here, and says how to connect to it.
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { connect } from 'oncely';
import { currentAttempt, once } from 'oncely/activity';

const charges = [];

const charge = once(
  async (cents) => {
    charges.push({ reference: currentAttempt().key, cents });
    throw new Error('the connection broke');
  },
  { receiver: 'searchable', find: ({ key }) => charges.find(({ reference }) => reference === key) },
);

const oncely = await connect();
const { address, metadata, namespace } = (await oncely.up()).engine;
await oncely.close();

Runtime.install({ logger: new DefaultLogger('ERROR') });
const connection = await NativeConnection.connect({ address, metadata });
const taskQueue = 'shop';
const workflowsPath = fileURLToPath(new URL('activity-workflow.js', import.meta.url));
const worker = await Worker.create({
  connection,
  namespace,
  taskQueue,
  workflowsPath,
  activities: { charge },
});

const { workflow } = new Client({ connection, namespace });
const { cents } = await worker.runUntil(
  workflow.execute('checkout', { workflowId: randomUUID(), taskQueue, args: [1200] }),
);
console.log(`charged ${cents} cents, ${charges.length} time`);
await connection.close();
