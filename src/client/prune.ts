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
import { removeTree } from '../processes/remove-tree.ts';
import { sandboxFolder } from '../processes/sandbox/request.ts';
import { stopProcess } from '../processes/signal.ts';
import { pruneDeliveries } from '../store/deliveries.ts';
import { findExecution, listPrunable, markPruned, saveDetails } from '../store/executions.ts';
import { pruneInbox } from '../store/inbox.ts';
import { release, sweepStaged } from '../store/staged.ts';
import { pruneBaseResults } from '../work/proof/base-results.ts';
import type { Backend } from './backend.ts';

export interface PruneOptions {
  /** Only what ended longer ago than this duration is deleted. Default: 30d. */
  olderThan?: string;
}

export type Pruned = Record<
  'executions' | 'inboxEntries' | 'deliveries' | 'planAnswers' | 'histories',
  number
>;

/**
 * How long to wait for Temporal to finish deleting histories. Space that it frees later is reclaimed at a later start.
 */
const DELETING_MS = 60_000;

export async function prune(backend: Backend, { olderThan = '30d' }: PruneOptions = {}): Promise<Pruned> {
  const before = Date.now() - parseDuration(olderThan, '--older-than');
  const store = await backend.store();
  let executions = 0;
  for (const id of await listPrunable(store, before)) {
    const stored = await findExecution<object, StoredFetch['details']>(store, id);
    // Executions that were started on another machine are skipped, because their files, such as a command's output,
    // are on that machine.
    if (!stored || !(await isOnThisHost(backend.home, stored.request))) continue;
    const { execution, details, round } = stored;
    if (execution.kind === 'command')
      await rm(CommandFolder.allOf(backend.home.root, id), { recursive: true, force: true });
    if (execution.kind === 'webFetch' && details.body)
      await saveDetails(store, id, { result: details.result });
    await removeTree(sandboxFolder(backend.home, id));
    await release(store, id);
    await markPruned(store, id, round);
    executions++;
  }
  await pruneBaseResults(backend.home, before);
  await sweepStaged(store);
  await sweepSecrets(store);
  return {
    executions,
    inboxEntries: await pruneInbox(store, before),
    deliveries: await pruneDeliveries(store, before),
    planAnswers: await pruneReplies(store, before),
    histories: await pruneHistories(backend, before),
  };
}

/**
 * Deletes old workflow histories from the embedded server. An external Temporal service has its own retention period,
 * and is left alone.
 */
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
  // The server is restarted to shrink its database file. The process that restarts it runs SQLite's VACUUM before each
  // start.
  if (count > 0 && (await isWorthCompacting(home))) {
    await stopProcess((await readState(home))?.server, 0);
    await backend.engine();
  }
  return count;
}
