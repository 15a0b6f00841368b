import { sleep } from '@temporalio/workflow';
import type { Pause } from '../activities/pause.ts';
import { report } from './report.ts';

/**
 * Calls `attempt` until it gives a result. Whenever it returns a pause instead, such as for a rate limit, the workflow
 * sleeps on a timer.
 */
export async function waitOutPauses<T extends object>(
  attempt: () => Promise<T | { pause: Pause }>,
): Promise<T> {
  for (;;) {
    const result = await attempt();
    if (!('pause' in result)) return result;
    await report({ state: 'running', progress: result.pause.reason });
    await sleep(result.pause.ms, { summary: result.pause.reason });
  }
}
