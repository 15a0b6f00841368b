import type { PostJson } from '../../trackers/hosted/json.ts';
import { type RestClient, unless } from '../../trackers/hosted/rest.ts';
import {
  type HostedPullRequest,
  listFailedStatuses,
  markTitle,
  type OpenPullJson,
  type PullJson,
  type PullRequestApi,
  parsePullRequest,
  type Review,
} from '../hosted/api.ts';

type GiteaPull = PullJson & Record<'head' | 'base', { repo_id: number }> & { mergeable: boolean };
type ReviewJson = PostJson & { state: string; dismissed: boolean; comments_count: number };
type ReviewCommentJson = Record<'path' | 'diff_hunk' | 'body', string> & { resolver: unknown };

const VERDICTS: Record<string, Review['verdict']> = {
  APPROVED: 'approves',
  REQUEST_CHANGES: 'asks for changes',
  COMMENT: 'comments',
};

/**
 * A pull request that is not mergeable counts as behind its base. Drafts are an exception, because Gitea never reports
 * a draft as mergeable.
 */
const parsePull = (pull: GiteaPull): HostedPullRequest =>
  parsePullRequest(pull, !pull.mergeable && !pull.draft);

export function giteaPullRequests({ get, post, patch, page, all }: RestClient): PullRequestApi {
  return {
    // Gitea's API cannot filter by branch, so the pull requests are filtered here.
    async from(head, state) {
      const open = await all<GiteaPull>('/pulls', { state: 'open' });
      const closed = state === 'all' ? (await page<GiteaPull>('/pulls', { state: 'closed' })).items : [];
      return [...open, ...closed]
        .filter((pull) => pull.head.ref === head && pull.head.repo_id === pull.base.repo_id)
        .map(parsePull);
    },
    get: async (number) => parsePull(await get(`/pulls/${number}`)),
    async create({ draft, title, ...fields }, signal) {
      return parsePull(
        await post('/pulls', { ...fields, title: draft ? markTitle(title, true) : title }, signal),
      );
    },
    edit: (number, fields, signal) => patch(`/pulls/${number}`, fields, signal),
    setDraft: ({ number, title }, draft, signal) =>
      patch(`/pulls/${number}`, { title: markTitle(title, draft) }, signal),
    // Gitea answers 404 for a repository that has no commits, or has pull requests turned off.
    listOpen: async () => (await unless([404], all<OpenPullJson>('/pulls', { state: 'open' }))) ?? [],

    async reviews(number) {
      const reviews: Review[] = [];
      for (const { id, user, state, body, dismissed, comments_count } of await all<ReviewJson>(
        `/pulls/${number}/reviews`,
      )) {
        const verdict = VERDICTS[state];
        if (!verdict || dismissed) continue;
        const path = `/pulls/${number}/reviews/${id}/comments`;
        const comments = (comments_count > 0 ? await get<ReviewCommentJson[]>(path) : [])
          .filter(({ resolver }) => !resolver)
          .map(({ path, diff_hunk, body }) => ({ path, hunk: diff_hunk, body }));
        reviews.push({ id, author: user?.login ?? '', verdict, body: body ?? '', comments });
      }
      return reviews;
    },

    failedChecks: async (commit) => listFailedStatuses(await get(`/commits/${commit}/status?limit=50`)),
  };
}
