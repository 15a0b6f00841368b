import type { Tracker } from '../trackers/tracker.ts';
import type { CodeHost } from './code-host.ts';

/** Gives the code host that goes with a tracker. The local tracker has none. */
export const codeHostOf = (tracker: Tracker): CodeHost | undefined => tracker.pullRequests;
