import type { Secrets } from '../home/secrets.ts';
import type { Store } from '../store/store.ts';
import type { Tracker } from '../trackers/tracker.ts';
import type { BacklogCache } from './backlog-cache.ts';
import type { WatchRequest } from './record.ts';

/** What a watch asks of Temporal about other executions. Each call may be repeated. */
export interface Engine {
  /** Starts the workflow of a stored execution. */
  start(id: string): Promise<void>;
  cancel(id: string): Promise<void>;
  isRunning(id: string): Promise<boolean>;
}

/** What the steps of one look share. */
export interface PollContext {
  store: Store;
  engine: Engine;
  /** The watch's. */
  id: string;
  request: WatchRequest;
  secrets: Secrets;
  tracker: Tracker;
  cache: BacklogCache;
}
