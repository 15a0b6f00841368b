import { writeSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { messageOf } from '../src/contracts/errors.ts';
import { createLogger } from '../src/home/log.ts';
import { runWorker } from './run.ts';

// These flags keep the worker's memory low. By default V8 lets a heap grow fourfold between collections, and an idle
// process never gives that back. The second flag affects only the workflow thread, which starts later.
setFlagsFromString('--heap-growing-percent=30');
setFlagsFromString('--max-semi-space-size=4');

const log = createLogger('worker');
// The keeper, which is the process that starts this worker, passes a pipe. The worker writes to it once it is polling
// for tasks.
const readyFd = Number(process.env.ONCELY_READY_FD);
delete process.env.ONCELY_READY_FD;

try {
  await runWorker(log, () => readyFd && writeSync(readyFd, 'ready'));
  process.exit(0);
} catch (error) {
  log.fatal({ error }, messageOf(error));
  process.exit(1);
}
