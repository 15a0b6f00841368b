import type { Execution, Kind } from '../contracts/execution.ts';
import { reportDoubts } from '../effects/doubts.ts';
import { type GroupName, listGroups } from '../store/executions.ts';
import type { Backend } from './backend.ts';
import { wakeForLiveWork } from './lifecycle.ts';

export interface Group {
  /** The total number of executions in the group, including those beyond the limit. */
  count: number;
  executions: Execution[];
}

/**
 * Executions in groups. `needsYou` has those that are waiting or unconfirmed, and the last day's failures, unless they
 * were dismissed.
 */
export type Overview = Record<GroupName, Group>;

export interface OverviewVerbs {
  /**
   * Returns the executions in groups by state, leaving out those that a work started. `limit` applies to each group.
   * Default: 20.
   */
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
