import { sleep } from '@temporalio/workflow';
import type { Pause } from '../activities/pause.ts';
import { report } from './report.ts';

/** Waits out a tracker's pauses on durable timers. */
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
