/**
 * The interface that an adapter for a code host implements. An adapter only translates requests and replies, and makes
 * no decisions.
 */

import type { PostJson } from '../../trackers/hosted/json.ts';
import type { PullRequest } from '../code-host.ts';

export type HostedPullRequest = PullRequest & { body: string };

/** A review that was submitted and not dismissed. */
export interface Review {
  id: number;
  author: string;
  verdict: 'approves' | 'asks for changes' | 'comments';
  body: string;
  comments: { path: string; hunk: string; body: string }[];
}

export interface FailedCheck {
  name: string;
  /** The check's description and the URL of its log. */
  details: (string | null | undefined)[];
  /** What the check reports in Markdown. */
  reports?: (string | null)[];
}

/**
 * The requests about one repository's pull requests. A method that takes a signal sends exactly one request that
 * writes.
 */
export interface PullRequestApi {
  /** Lists the pull requests from this branch, ignoring forks. Older closed ones may be missing. */
  from(head: string, state: 'open' | 'all'): Promise<HostedPullRequest[]>;
  listOpen(): Promise<OpenPullJson[]>;
  get(number: number): Promise<HostedPullRequest>;
  create(
    fields: Record<'head' | 'base' | 'title' | 'body', string>,
    signal: AbortSignal,
  ): Promise<HostedPullRequest>;
  reviews(number: number): Promise<Review[]>;
  failedChecks(commit: string): Promise<FailedCheck[]>;
  /** Implemented only for services on which a token cannot download every attachment. */
  signedUrls?(issue: number): Promise<string[]>;
}

/** The JSON of a pull request, which is the same on GitHub and Gitea. */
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

export function parsePullRequest(pull: PullJson, behind: boolean): HostedPullRequest {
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

/** The statuses of a commit. GitHub calls a status's result `state`, and Gitea calls it `status`. */
export interface StatusesJson {
  statuses:
    | ({ context: string; state?: string; status?: string } & Record<
        'description' | 'target_url',
        string | null
      >)[]
    | null;
}

export function listFailedStatuses(json: StatusesJson | undefined): FailedCheck[] {
  return (json?.statuses ?? [])
    .filter(({ state, status = state }) => status === 'failure' || status === 'error')
    .map(({ context, description, target_url }) => ({ name: context, details: [description, target_url] }));
}
