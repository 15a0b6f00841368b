import type { Execution, Kind } from '../contracts/execution.ts';
import { reportDoubts } from '../effects/doubts.ts';
import { type GroupName, listGroups } from '../store/executions.ts';
import type { Backend } from './backend.ts';
import { wakeForLiveWork } from './lifecycle.ts';

export interface Group {
  /** Of all that are in it, also beyond the limit. */
  count: number;
  executions: Execution[];
}

/** `needsYou` has what waits or is unconfirmed, and the last day's failures, unless they were dismissed. */
export type Overview = Record<GroupName, Group>;

export interface OverviewVerbs {
  /** What `list` gives without a work's parts, in groups. `limit` is for each group. Default: 20. */
  overview(options?: { kind?: Kind; limit?: number }): Promise<Overview>;
}

export function overviewVerbs(backend: Backend): OverviewVerbs {
  return {
    async overview({ kind, limit = 20 } = {}) {
      await wakeForLiveWork(backend);
      const store = await backend.store();
      await reportDoubts(store);
      return listGroups(store, { kind, limit, parts: false });
    },
  };
}
