import { writeSync } from 'node:fs';
import { heartbeat } from '@temporalio/activity';
import { NativeConnection, Worker } from '@temporalio/worker';
import { homeAt } from '../../src/home/home.ts';
import { openStore } from '../../src/store/store.ts';
import { createActivities } from './activities.ts';

const HEARTBEAT_MS = 500;
const [address, codePath = '', project = ''] = process.argv.slice(2);

const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue: 'control',
  workflowBundle: { codePath },
  activities: createActivities(await openStore(homeAt()), project),
  // As in oncely's worker, so that both notice a death equally soon.
  stickyQueueScheduleToStartTimeout: '1 second',
  maxHeartbeatThrottleInterval: HEARTBEAT_MS,
  interceptors: {
    activity: [
      () => ({
        inbound: {
          execute(input, next) {
            const beating = setInterval(heartbeat, HEARTBEAT_MS);
            return next(input).finally(() => clearInterval(beating));
          },
        },
      }),
    ],
  },
});
writeSync(Number(process.env.ONCELY_READY_FD), 'ready');
await worker.run();
