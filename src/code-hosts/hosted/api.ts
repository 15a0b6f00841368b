/** What oncely needs from a hosted tracker's pull requests. As with `Api`, an adapter only translates. */

import type { PostJson } from '../../trackers/hosted/api.ts';
import type { PullRequest } from '../code-host.ts';

export type HostedPullRequest = PullRequest & { body: string };

/** A review that was sent and not dismissed. */
export interface Review {
  id: number;
  author: string;
  verdict: 'approves' | 'asks for changes' | 'comments';
  body: string;
  comments: { path: string; hunk: string; body: string }[];
}

export interface FailedCheck {
  name: string;
  /** What the check says of itself, and where its log is. */
  details: (string | null | undefined)[];
}

/** A method that takes a signal makes exactly one request that writes. */
export interface PullRequestApi {
  /** From this branch of the repository itself. Closed ones may be only the latest. */
  from(head: string, state: 'open' | 'all'): Promise<HostedPullRequest[]>;
  listOpen(): Promise<OpenPullJson[]>;
  get(number: number): Promise<HostedPullRequest>;
  create(
    fields: Record<'head' | 'base' | 'title' | 'body', string>,
    signal: AbortSignal,
  ): Promise<HostedPullRequest>;
  reviews(number: number): Promise<Review[]>;
  failedChecks(commit: string): Promise<FailedCheck[]>;
  /** Only where a token cannot download every attachment. */
  signedUrls?(issue: number): Promise<string[]>;
}

/** A pull request, as GitHub and Gitea both give it. */
export interface PullJson extends PostJson {
  number: number;
  state: 'open' | 'closed';
  merged_at: string | null;
  head: { ref: string; sha: string };
  base: { ref: string };
}

export type OpenPullJson = PullJson & { title: string } & Record<
    'head' | 'base',
    { repo: { id: number } | null }
  >;

export function pullRequestOf(pull: PullJson, behind: boolean): HostedPullRequest {
  return {
    number: pull.number,
    url: pull.html_url,
    body: pull.body ?? '',
    state: pull.merged_at ? 'merged' : pull.state,
    head: pull.head.ref,
    commit: pull.head.sha,
    base: pull.base.ref,
    behind,
  };
}
