import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';

const connection = await Connection.connect({
  address: process.argv[2],
  channelArgs: { 'grpc.initial_reconnect_backoff_ms': 50, 'grpc.max_reconnect_backoff_ms': 50 },
});
await new Client({ connection }).workflow.execute('inParallel', {
  taskQueue: 'bare',
  workflowId: randomUUID(),
  args: [1],
});
await connection.close();
