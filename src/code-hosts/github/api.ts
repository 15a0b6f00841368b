import { type PostJson, type RestClient, requestJson, unless } from '../../trackers/hosted/api.ts';
import {
  type HostedPullRequest,
  type PullJson,
  type PullRequestApi,
  pullRequestOf,
  type Review,
} from '../hosted/api.ts';

/** A listing leaves this field out. */
type GitHubPull = PullJson & { mergeable_state?: string };
type ReviewJson = PostJson & { state: string };
interface ReviewCommentJson {
  pull_request_review_id: number | null;
  path: string;
  diff_hunk: string;
  body: string;
}
interface StatusesJson {
  statuses: { state: string; context: string; description: string | null; target_url: string | null }[];
}
interface CheckRunsJson {
  check_runs: {
    name: string;
    conclusion: string | null;
    html_url: string | null;
    output: Record<'title' | 'summary' | 'text', string | null>;
  }[];
}

const VERDICTS: Record<string, Review['verdict']> = {
  APPROVED: 'approves',
  CHANGES_REQUESTED: 'asks for changes',
  COMMENTED: 'comments',
};

const pullOf = (pull: GitHubPull): HostedPullRequest =>
  pullRequestOf(pull, ['dirty', 'behind'].includes(pull.mergeable_state ?? ''));

export function githubPullRequests(rest: RestClient, owner: string): PullRequestApi {
  const { base, http, get, send, all } = rest;
  return {
    from: async (head, state) =>
      (await all<GitHubPull>('/pulls', { head: `${owner}:${head}`, state })).map(pullOf),
    get: async (number) => pullOf(await get(`/pulls/${number}`)),
    create: async (body, signal) => pullOf(await send('POST', '/pulls', body, signal)),
    listOpen: () => all('/pulls', { state: 'open' }),

    async reviews(number) {
      const reviews = await all<ReviewJson>(`/pulls/${number}/reviews`);
      const comments = reviews.length > 0 ? await all<ReviewCommentJson>(`/pulls/${number}/comments`) : [];
      return reviews.flatMap(({ id, user, state, body }) => {
        const verdict = VERDICTS[state];
        const own = comments
          .filter((comment) => comment.pull_request_review_id === id)
          .map(({ path, diff_hunk, body }) => ({ path, hunk: diff_hunk, body }));
        return verdict ? [{ id, author: user?.login ?? '', verdict, body: body ?? '', comments: own }] : [];
      });
    },

    // Statuses and check runs are separate rights, and a token may lack either.
    async failedChecks(commit) {
      const read = <T>(what: string): Promise<T | undefined> =>
        unless([403, 404], get<T>(`/commits/${commit}/${what}?per_page=100`));
      const { statuses = [] } = (await read<StatusesJson>('status')) ?? {};
      const { check_runs = [] } = (await read<CheckRunsJson>('check-runs')) ?? {};
      return [
        ...statuses
          .filter(({ state }) => state === 'failure' || state === 'error')
          .map(({ context, description, target_url }) => ({
            name: context,
            details: [description, target_url],
          })),
        ...check_runs
          .filter(({ conclusion }) => conclusion === 'failure' || conclusion === 'timed_out')
          .map(({ name, html_url, output: { title, summary, text } }) => ({
            name,
            details: [html_url, title, summary, text],
          })),
      ];
    },

    // A private repository's pictures refuse fine-grained tokens. The rendered posts link to signed copies.
    async signedUrls(issue) {
      type Rendered = { body_html?: string };
      const headers = { ...rest.headers, accept: 'application/vnd.github.html+json' };
      const getHtml = async <T>(path: string): Promise<T> =>
        (await requestJson<T>(http, base + path, { method: 'GET', headers })).data;
      const posts = [
        await getHtml<Rendered>(`/issues/${issue}`),
        ...(await getHtml<Rendered[]>(`/issues/${issue}/comments?per_page=100`)),
      ];
      return posts.flatMap(({ body_html = '' }) =>
        [...body_html.matchAll(/ src="([^"]+\?jwt=[^"]+)"/g)].map(([, url = '']) =>
          url.replaceAll('&amp;', '&'),
        ),
      );
    },
  };
}
