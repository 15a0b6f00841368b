/** A watch as the store holds it. */
import type { Problem } from '../contracts/errors.ts';
import type { QueuedIssue, WatchedWork, WatchLimits } from '../contracts/watch.ts';
import type { Usage } from '../contracts/work.ts';
import type { Schedule } from '../reminders/schedule/schedule.ts';
import { readExecution, type StoredExecution, saveDetails } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import type { WorkTemplate } from '../work/admit.ts';

/** Which issues a watch takes up, and how many. */
export interface Scope {
  target: string;
  label?: string;
  issues?: number[];
  everyMs: number;
  limits: WatchLimits;
  /** Whether its works open pull requests. */
  pullRequest: boolean;
  /** The task queue of the home that has the repository. */
  queue: string;
  /** For `issues`: tells this watch's works from those of another watch of the same issues. */
  asked?: string;
}

export interface WatchRequest extends Scope, Omit<WorkTemplate, 'secrets'> {
  digest?: { to: string[]; schedule: Schedule };
}

/** A work that the watch started, as it was last seen. */
export interface WorkSnapshot extends Omit<WatchedWork, 'outcome' | 'message' | 'retryAt'> {
  progress: string;
  error?: Problem;
  /** The work's own `updatedAt`, in milliseconds. */
  seenAt: number;
  resumesAt?: string;
  /** Its pull request is open, and it waits for news of that. */
  awaitsMerge?: boolean;
  /** It failed through no fault of the agent's or the change's. */
  interrupted?: boolean;
  /** What became of its pull request. */
  fate?: 'merged' | 'closed';
  /** The last other pull request for its issue that was compared with its own. */
  suspectedTwin?: number;
  /** Why the watch has called it off. */
  stopped?: string;
  /** Its worktree is removed, or left to the user. */
  tidied?: true;
}

/** Attempts to start one work that came to nothing. Without `retryAt` there are no more. */
export interface FailedStart {
  count: number;
  message: string;
  retryAt?: number;
}

export interface WatchDetails {
  /** Oldest first. */
  works: WorkSnapshot[];
  /** Of the works that were dropped from that list. */
  earlierUsage?: Usage;
  queue: QueuedIssue[];
  /** The numbers of oncely's open pull requests, from any home. */
  openPullRequests: number[];
  /** By the ID that the work would have. */
  failedStarts: Record<string, FailedStart>;
  /** `because` is there if the watch paused itself. */
  paused?: { because?: string };
  /** Works that started before this do not count as failures in a row. */
  resumedAt?: string;
  /** Why the last look came to nothing, and how many in a row the tracker has refused. */
  trouble?: { message: string; until: number; refusals: number };
  /** It has looked at the tracker, or tried to. */
  begun?: true;
  /** It was cancelled, and waits for its works to stop. */
  closing?: true;
  digest?: { lastAt: number; nextAt: number };
}

export type StoredWatch = StoredExecution<WatchRequest, WatchDetails>;

/** Its progress until its first look is over. */
export const FIRST_PROGRESS = 'reading the queue';

export const NEW_DETAILS: WatchDetails = { works: [], queue: [], openPullRequests: [], failedStarts: {} };

export const readWatch = (store: Store, id: string): Promise<StoredWatch> => readExecution(store, id);

/** A client and an activity both write the details, so a change is worked out inside its transaction. */
export function amendWatch(
  store: Store,
  id: string,
  change: (watch: StoredWatch) => Partial<WatchDetails> | Promise<Partial<WatchDetails>>,
): Promise<StoredWatch> {
  return store.atomically(async () => {
    const watch = await readWatch(store, id);
    const details = { ...watch.details, ...(await change(watch)) };
    if (JSON.stringify(details) !== JSON.stringify(watch.details)) await saveDetails(store, id, details);
    return { ...watch, details };
  });
}

export function amendSnapshot(
  store: Store,
  id: string,
  work: string,
  change: Partial<WorkSnapshot>,
): Promise<StoredWatch> {
  return amendWatch(store, id, ({ details }) => ({
    works: details.works.map((taken) => (taken.id === work ? { ...taken, ...change } : taken)),
  }));
}
