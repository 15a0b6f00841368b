import { WATCH } from '../contracts/watch.ts';
import type { Workflows } from '../engine/workflows.ts';
import { listLive, readExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import type { WatchDetails } from '../watch/record.ts';

/**
 * If `oncely watch` started this `oncely work` job, this signals the watch to poll at once. Call it after the job's
 * new state is saved. A signal that cannot be sent is dropped, since the watch's next regular poll finds the change
 * too.
 */
export async function wakeWatch(store: Store, workflows: Workflows, workId: string): Promise<void> {
  for (const { id } of await listLive(store, 'watch')) {
    const { works } = (await readExecution<unknown, WatchDetails>(store, id)).details;
    if (works.some((work) => work.id === workId)) await workflows.signal(id, WATCH.wake).catch(() => {});
  }
}
