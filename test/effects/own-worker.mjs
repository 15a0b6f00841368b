// A user's own worker. Each effect is a line in the file that it names. One named "kill-…" kills the worker the first time.
import { appendFileSync, existsSync } from 'node:fs';
import { ApplicationFailure } from '@temporalio/activity';
import { NativeConnection, Worker } from '@temporalio/worker';
import { currentAttempt, NotSent, once } from 'oncely/activity';

function send(name) {
  const first = !existsSync(name);
  appendFileSync(name, `${currentAttempt().key}\n`);
  if (first && name.startsWith('kill-')) process.kill(process.pid, 'SIGKILL');
  return 'sent';
}

const timing = { settle: '100ms' };
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS }),
  namespace: process.env.TEMPORAL_NAMESPACE,
  taskQueue: 'own',
  workflowBundle: { codePath: process.argv[2] },
  maxCachedWorkflows: 0,
  activities: {
    blind: once(send, timing),
    keyed: once(send, { ...timing, receiver: 'keyed' }),
    searchable: once(send, {
      ...timing,
      receiver: 'searchable',
      find: (_, name) => existsSync(name) && 'found',
    }),
    declined: once(() => {
      throw new NotSent('declined', { cause: ApplicationFailure.nonRetryable('No funds', 'declined') });
    }),
  },
});
await worker.run();
