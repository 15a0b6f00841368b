/** Runs of an agent that came to nothing through no fault of the change, and are made again. */
import { OncelyError } from '../contracts/errors.ts';
import type { AgentRun } from './agent/run.ts';

/** How many of each kind came in a row before this run. */
export type Setbacks = Record<'silent' | 'limit', number>;

export interface Setback {
  kind: keyof Setbacks;
  reason: string;
  /** The wait before the next run. */
  ms: number;
}

const MOST: Setbacks = { silent: 2, limit: 30 };
const MINUTE_MS = 60_000;

/** Throws `work_failed` once there have been too many. */
export function setbackOf(
  { silent, limit }: AgentRun,
  command: string,
  earlier: Setbacks,
  now: number,
): Setback | undefined {
  if (!silent && !limit) return undefined;
  const kind = silent ? 'silent' : 'limit';
  const trouble = silent ? 'was silent for too long' : 'is at a usage limit';
  if (earlier[kind] >= MOST[kind])
    throw new OncelyError(
      'work_failed',
      `The agent ${trouble}, ${MOST[kind] + 1} times over. See: oncely log ${command}`,
    );
  if (silent) return { kind, reason: `The agent ${trouble}, and is tried again`, ms: 0 };
  const untilReset = (limit?.resetsAt ?? 0) - now;
  const ms = untilReset > 0 ? untilReset : Math.min(MINUTE_MS * 2 ** earlier.limit, 60 * MINUTE_MS);
  return {
    kind,
    reason: `the agent ${trouble}; waiting until ${new Date(now + ms).toISOString().slice(0, 19)}Z`,
    ms,
  };
}
