import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseDuration } from '../contracts/duration.ts';
import { closedBefore, deleteHistories } from '../engine/histories.ts';
import { isWorthCompacting, readServerRecord } from '../engine/server.ts';
import { outsideService } from '../engine/service.ts';
import { readState } from '../engine/state.ts';
import { sweepSecrets } from '../executions/end.ts';
import type { StoredFetch } from '../fetch/admit.ts';
import { isOnThisHost } from '../home/home.ts';
import { pruneReplies } from '../plans/prune.ts';
import { CommandFolder } from '../processes/command-folder.ts';
import { stopProcess } from '../processes/signal.ts';
import { pruneDeliveries } from '../store/deliveries.ts';
import { findExecution, listPrunable, markPruned, saveDetails } from '../store/executions.ts';
import { pruneInbox } from '../store/inbox.ts';
import { release, sweepStaged } from '../store/staged.ts';
import type { Backend } from './backend.ts';

export interface PruneOptions {
  /** A duration. Default: 30d. */
  olderThan?: string;
}

export interface PruneVerbs {
  /**
   * Deletes the bulky files of executions that ended long ago: commands' output, fetched pages, and copies
   * kept for a retry. It also deletes old inbox entries, old deliveries and the texts of old plan answers,
   * and the embedded server's old histories.
   * Records, keys, audit logs, issues and worktrees stay. Returns how many of each it went through.
   */
  prune(options?: PruneOptions): Promise<{
    executions: number;
    inboxEntries: number;
    deliveries: number;
    planAnswers: number;
    histories: number;
  }>;
}

/** What the server has not deleted by then is compacted at a later start. */
const DELETING_MS = 60_000;

export function pruneVerbs(backend: Backend): PruneVerbs {
  return {
    async prune({ olderThan = '30d' } = {}) {
      const before = Date.now() - parseDuration(olderThan, '--older-than');
      const store = await backend.store();
      let executions = 0;
      for (const id of await listPrunable(store, before)) {
        const stored = await findExecution<object, StoredFetch['details']>(store, id);
        // A command's output is only on its own machine, which prunes it.
        if (!stored || !(await isOnThisHost(backend.home, stored.request))) continue;
        const { execution, details, round } = stored;
        if (execution.kind === 'command')
          await rm(CommandFolder.allOf(backend.home.root, id), { recursive: true, force: true });
        if (execution.kind === 'webFetch' && details.body)
          await saveDetails(store, id, { result: details.result });
        await release(store, id);
        await markPruned(store, id, round);
        executions++;
      }
      await sweepStaged(store);
      await sweepSecrets(store);
      return {
        executions,
        inboxEntries: await pruneInbox(store, before),
        deliveries: await pruneDeliveries(store, before),
        planAnswers: await pruneReplies(store, before),
        histories: await pruneHistories(backend, before),
      };
    },
  };
}

/** An outside service has a retention of its own. */
async function pruneHistories(backend: Backend, before: number): Promise<number> {
  const { home } = backend;
  if ((await outsideService(home)) || !(await readServerRecord(home))) return 0;
  const count = await backend.temporal(async (client, { taskQueue }) => {
    const query = closedBefore(taskQueue, before);
    const count = await deleteHistories(client, query);
    const deadline = Date.now() + DELETING_MS;
    while ((await client.workflow.count(query)).count > 0 && Date.now() < deadline) await sleep(200);
    return count;
  });
  // The keeper compacts the database before it starts the next server.
  if (count > 0 && (await isWorthCompacting(home))) {
    await stopProcess((await readState(home))?.server, 0);
    await backend.engine();
  }
  return count;
}
