import { rm } from 'node:fs/promises';
import { parseDuration } from '../contracts/duration.ts';
import { hasEnded } from '../contracts/execution.ts';
import { readFetch } from '../fetch/admit.ts';
import { pruneReplies } from '../plans/prune.ts';
import { CommandFolder } from '../processes/command-folder.ts';
import { pruneDeliveries } from '../store/deliveries.ts';
import { listExecutions, saveDetails } from '../store/executions.ts';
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
   * kept for a retry. It also deletes old inbox entries, old deliveries and the texts of old plan answers.
   * Records, keys, audit logs, issues and worktrees stay. Returns how many of each it went through.
   */
  prune(
    options?: PruneOptions,
  ): Promise<{ executions: number; inboxEntries: number; deliveries: number; planAnswers: number }>;
}

export function pruneVerbs(backend: Backend): PruneVerbs {
  return {
    async prune({ olderThan = '30d' } = {}) {
      const before = Date.now() - parseDuration(olderThan, '--older-than');
      const store = await backend.store();
      const all = await listExecutions(store, {});
      // A work that is still under way may read the output of its steps.
      const live = new Set(all.filter(({ state }) => !hasEnded(state)).map(({ id }) => id));
      const old = all.filter(
        ({ id, partOf = id, updatedAt }) =>
          !live.has(id) && !live.has(partOf) && Date.parse(updatedAt) <= before,
      );
      for (const { id, kind } of old) {
        if (kind === 'command')
          await rm(CommandFolder.allOf(backend.home.root, id), { recursive: true, force: true });
        if (kind === 'webFetch') {
          const { result, body } = (await readFetch(store, id)).details;
          if (body) await saveDetails(store, id, { result });
        }
        await release(store, id);
      }
      await sweepStaged(store);
      return {
        executions: old.length,
        inboxEntries: await pruneInbox(store, before),
        deliveries: await pruneDeliveries(store, before),
        planAnswers: await pruneReplies(store, before),
      };
    },
  };
}
