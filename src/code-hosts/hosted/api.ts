/**
 * The interface that an adapter for a code host implements. An adapter only translates requests and replies, and makes
 * no decisions.
 */

import type { PostJson } from '../../trackers/hosted/json.ts';
import type { PullRequest } from '../code-host.ts';
import { findVerdictBlock } from './verdict-block.ts';

export type HostedPullRequest = PullRequest & { title: string; body: string };

const WIP = /^WIP:\s*/i;

/** Adds or removes the prefix that makes a draft on Gitea, and that stands for one where GitHub has no drafts. */
export const markTitle = (title: string, draft: boolean): string =>
  `${draft ? 'WIP: ' : ''}${title.replace(WIP, '')}`;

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
 * The requests about one repository's pull requests. A method that takes a signal makes one change, and is the only
 * kind that writes.
 */
export interface PullRequestApi {
  /** Lists the pull requests from this branch, ignoring forks. Older closed ones may be missing. */
  from(head: string, state: 'open' | 'all'): Promise<HostedPullRequest[]>;
  listOpen(): Promise<OpenPullJson[]>;
  get(number: number): Promise<HostedPullRequest>;
  create(
    fields: Record<'head' | 'base' | 'title' | 'body', string> & { draft: boolean },
    signal: AbortSignal,
  ): Promise<HostedPullRequest>;
  edit(number: number, fields: { title?: string; body?: string }, signal: AbortSignal): Promise<unknown>;
  setDraft(pull: HostedPullRequest, draft: boolean, signal: AbortSignal): Promise<unknown>;
  reviews(number: number): Promise<Review[]>;
  failedChecks(commit: string): Promise<FailedCheck[]>;
  /** Implemented only for services on which a token cannot download every attachment. */
  signedUrls?(issue: number): Promise<string[]>;
}

/** The JSON of a pull request, which is the same on GitHub and Gitea. */
export interface PullJson extends PostJson {
  number: number;
  title: string;
  draft?: boolean;
  state: 'open' | 'closed';
  merged_at: string | null;
  head: { ref: string; sha: string };
  base: { ref: string };
}

export type OpenPullJson = PullJson & Record<'head' | 'base', { repo: { id: number } | null }>;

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
    title: pull.title,
    isDraft: pull.draft || WIP.test(pull.title),
    startsNoCi: pull.user?.login === 'github-actions[bot]',
    concerns: findVerdictBlock(pull.body ?? '')?.concerns ?? [],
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
