import { Hono } from 'hono';
import type { Oncely } from '../../client/connect.ts';
import { messageOf } from '../../contracts/errors.ts';

export interface PageStatus {
  running: boolean;
  /** Why the engine did not start again. */
  failure?: string;
  /** Changes when the server or the worker is restarted. */
  processes: string;
  /** The Web UI's address for histories. */
  histories: string | null;
  build: string;
}

export function statusRoutes(oncely: Oncely, build: string): Hono {
  let isStarting = false;
  let failure: string | undefined;

  /** As any command does. `oncely down` stops the page too, so this never undoes it. */
  async function startEngine(): Promise<void> {
    isStarting = true;
    failure = await oncely.up().then(() => undefined, messageOf);
    isStarting = false;
  }

  return new Hono().get('/status', async (c) => {
    const { engine, worker, keeper } = await oncely.status();
    // With an outside service and no worker of its own, a home has no process at all.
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
