// Files notes with a plain Temporal client. The SDK only starts the engine and says how to connect to it.
import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';
import { connect } from 'oncely';
import { ISSUE_RUN } from 'oncely/contracts';

const oncely = await connect();
const { address, metadata, namespace, taskQueue } = (await oncely.up()).engine;
await oncely.close();

const connection = await Connection.connect({ address, metadata });
const { state, totals } = await new Client({ connection, namespace }).workflow.execute(ISSUE_RUN.workflow, {
  workflowId: randomUUID(),
  taskQueue,
  args: [{ notes: '- The invoice total is rounded twice\n- The help link is dead', yes: true }],
});
console.log(`${state}: ${totals.created} created, ${totals.exists} already there`);

await connection.close();
