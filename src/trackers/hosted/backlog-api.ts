/** What a watch needs from a hosted tracker. As with `Api`, an adapter only translates. */

import type { Page } from './api.ts';

export type TimelineEvent = { id: number; by: string; at: number } & (
  | { kind: 'label'; label: string }
  | { kind: 'title' }
  /** `at` is when it was last edited. */
  | { kind: 'comment'; body: string }
  /** A comment on another issue names this one. */
  | { kind: 'mention'; body: string }
);

export interface Edit {
  by: string;
  at: number;
}

export interface Changed {
  number: number;
  updated_at: string;
}

export interface BacklogApi {
  /** Issues and pull requests alike. Undefined if the listing with this ETag still holds. */
  changed(
    since: number,
    page?: string,
    etag?: string,
  ): Promise<(Page<Changed> & { etag?: string }) | undefined>;
  /** Oldest first. */
  timeline(number: number): Promise<TimelineEvent[]>;
  /** Of the issue's body, latest first, down to its first version. It may throw or give undefined: not every token may ask. */
  versions(number: number): Promise<Edit[] | undefined>;
  /** The open ones among those that the tracker's own links name, as `#12` or `OWNER/REPO#12`. */
  blockers(number: number): Promise<string[]>;
}

/** `here` and `there` are OWNER/REPO. */
export const issueName = (here: string, there: string, number: number): string =>
  `${here.toLowerCase() === there.toLowerCase() ? '' : there}#${number}`;
