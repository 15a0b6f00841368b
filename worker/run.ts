import { Client } from '@temporalio/client';
import { Runtime, type Logger as TemporalLogger, Worker, type WorkerOptions } from '@temporalio/worker';
import type { Logger } from 'pino';
import { OncelyError } from '../src/contracts/errors.ts';
import { restartDeadKeeper } from '../src/engine/control.ts';
import { buildEncryptionOptions } from '../src/engine/encryption.ts';
import { embeddedService, outsideService, type TemporalService } from '../src/engine/service.ts';
import { readState } from '../src/engine/state.ts';
import { restartOutdated } from '../src/executions/upgrade.ts';
import { readEngineKeys } from '../src/home/engine-keys.ts';
import { type Home, homeAt, hostQueue } from '../src/home/home.ts';
import { sweepStaged } from '../src/store/staged.ts';
import { openStore } from '../src/store/store.ts';
import { createActivities } from './activities.ts';
import { connectWorker } from './connect.ts';
import { buildWorkerEncryption } from './encryption.ts';
import { HEARTBEAT_MS, interceptActivity } from './interceptor.ts';
import { exportMetrics } from './metrics.ts';
import { NO_TIME_LIMIT } from './no-time-limit.ts';
import { keepReconciling } from './reconciler.ts';

const KEEPER_CHECK_MS = 5000;

/** Runs until SIGINT or SIGTERM. */
export async function runWorker(log: Logger, onReady: () => void): Promise<void> {
  const metricsAddress = process.env.ONCELY_METRICS_ADDRESS;
  const runtime = Runtime.install({
    logger: forTemporal(log),
    telemetryOptions: {
      logging: { forward: {}, filter: { core: 'WARN', other: 'WARN' } },
      ...(metricsAddress
        ? { metrics: { prometheus: { bindAddress: metricsAddress, countersTotalSuffix: true } } }
        : {}),
    },
  });
  if (metricsAddress) exportMetrics(runtime.metricMeter);
  const home = homeAt();
  const store = await openStore(home);
  const service = await findService(home);
  const { connection, indexed } = await connectWorker(service);
  try {
    const activities = createActivities({ store, indexed, encrypted: service.embedded });
    const { workflowBundle, dataConverter, interceptors } = buildWorkerEncryption(service.keys);
    const common: Omit<WorkerOptions, 'taskQueue'> = {
      connection,
      namespace: service.namespace,
      dataConverter,
      interceptors: {
        ...interceptors,
        activity: [...(interceptors?.activity ?? []), (context) => interceptActivity(store, context)],
      },
      shutdownForceTime: '4 seconds',
    };
    const main = await Worker.create({
      ...common,
      taskQueue: service.taskQueue,
      workflowBundle,
      ...NO_TIME_LIMIT,
      activities: activities.main,
      // After a worker dies, its cached workflows wait this long before Temporal gives them to another worker.
      stickyQueueScheduleToStartTimeout: '1 second',
      maxHeartbeatThrottleInterval: HEARTBEAT_MS,
      // A small cache is enough, since most workflows are asleep and their short histories replay quickly.
      maxCachedWorkflows: 200,
      maxConcurrentWorkflowTaskExecutions: 20,
    });
    const host = await Worker.create({
      ...common,
      taskQueue: await hostQueue(home),
      activities: activities.host,
      // The limit is high because each running command occupies one activity, which only waits for the command. If
      // those activities used up the limit, the activity that stops a command could not start.
      maxConcurrentActivityTaskExecutions: 10_000,
      maxHeartbeatThrottleInterval: '2 seconds',
    });
    const client = new Client({
      connection,
      namespace: service.namespace,
      ...buildEncryptionOptions(service.keys),
    });
    await restartOutdated(store, client, service.taskQueue);
    const running = Promise.all([main.run(), host.run()]);
    onReady();
    await sweepStaged(store).catch((error: unknown) => log.warn({ error }, 'cannot clean up staged files'));
    const stopped = new AbortController();
    void keepReconciling(
      { store, client, taskQueue: service.taskQueue, embedded: service.embedded, log },
      stopped.signal,
    );
    const keeperCheck = setInterval(() => {
      if (main.getState() === 'RUNNING')
        restartDeadKeeper(home).catch((error: unknown) => log.error({ error }, 'cannot restart the keeper'));
    }, KEEPER_CHECK_MS);
    await running.finally(() => {
      clearInterval(keeperCheck);
      stopped.abort();
    });
  } finally {
    await store.close();
  }
  await connection.close();
}

async function findService(home: Home): Promise<TemporalService> {
  const outside = await outsideService(home);
  if (outside) return outside;
  const [record, keys] = [(await readState(home))?.orders.server, await readEngineKeys(home)];
  if (record && keys && record.keyId === keys.id) return embeddedService(record, keys);
  throw new OncelyError(
    'engine',
    'No Temporal server is running for this home. Start the worker with: oncely worker',
  );
}

function forTemporal(log: Logger): TemporalLogger {
  const at =
    (level: 'trace' | 'debug' | 'info' | 'warn' | 'error') =>
    (message: string, meta: object = {}): void =>
      log[level](meta, message);
  const levels = {
    trace: at('trace'),
    debug: at('debug'),
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
  };
  return {
    ...levels,
    log: (level, message, meta) => levels[level.toLowerCase() as keyof typeof levels](message, meta),
  };
}
