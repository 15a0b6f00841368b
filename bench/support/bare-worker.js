import { setTimeout as sleep } from 'node:timers/promises';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';

const [address, codePath] = process.argv.slice(2);
Runtime.install({ logger: new DefaultLogger('ERROR') });
// The server may be starting too.
async function connect() {
  const connection = await NativeConnection.connect({ address });
  await connection.workflowService.describeNamespace({ namespace: 'default' });
  return connection;
}
let connection;
while (!connection) connection = await connect().catch(() => sleep(50));
const worker = await Worker.create({
  connection,
  taskQueue: 'bare',
  workflowBundle: { codePath },
  activities: { nothing: async () => {}, now: async () => Date.now() },
});
await worker.run();
