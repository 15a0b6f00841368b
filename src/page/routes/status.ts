import { Hono } from 'hono';
import type { Oncely } from '../../client/connect.ts';
import { messageOf } from '../../contracts/errors.ts';

export interface PageStatus {
  running: boolean;
  /** The error message, if the last attempt to restart the Temporal server and the worker failed. */
  failure?: string;
  /** A value that changes whenever the Temporal server or the worker is restarted. */
  processes: string;
  /** The URL of the list of workflows in Temporal's Web UI. */
  histories: string | null;
  build: string;
}

export function statusRoutes(oncely: Oncely, build: string): Hono {
  let isStarting = false;
  let failure: string | undefined;

  /**
   * Restarts the Temporal server and the worker after a crash. It cannot undo `oncely down`, because that command also
   * stops the page's server, in which this code runs.
   */
  async function startEngine(): Promise<void> {
    isStarting = true;
    failure = await oncely.up().then(() => undefined, messageOf);
    isStarting = false;
  }

  return new Hono().get('/status', async (c) => {
    const { engine, worker, keeper } = await oncely.status();
    // With an external Temporal service and no local worker, there is no local process that needs to be running.
    const running = Boolean(engine.embedded ? engine.pid && worker.pid : worker.pid || !keeper.pid);
    if (running) failure = undefined;
    else if (!isStarting) void startEngine();
    const histories =
      engine.ui && `${engine.ui}/namespaces/${encodeURIComponent(engine.namespace)}/workflows`;
    return c.json({
      running,
      failure,
      processes: `${engine.pid} ${worker.pid}`,
      histories,
      build,
    } satisfies PageStatus);
  });
}
