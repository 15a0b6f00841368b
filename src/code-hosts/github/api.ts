import type { PostJson } from '../../trackers/hosted/json.ts';
import { Refusal, type RestClient, requestJson, unless } from '../../trackers/hosted/rest.ts';
import {
  type HostedPullRequest,
  listFailedStatuses,
  markTitle,
  type PullJson,
  type PullRequestApi,
  parsePullRequest,
  type Review,
} from '../hosted/api.ts';

/** GitHub includes `mergeable_state` only when a single pull request is fetched. */
type GitHubPull = PullJson & { node_id: string; mergeable_state?: string };
type ReviewJson = PostJson & { state: string };
interface ReviewCommentJson {
  pull_request_review_id: number | null;
  path: string;
  diff_hunk: string;
  body: string;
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

const parsePull = (pull: GitHubPull): HostedPullRequest =>
  parsePullRequest(pull, ['dirty', 'behind'].includes(pull.mergeable_state ?? ''));

export function githubPullRequests(rest: RestClient, owner: string): PullRequestApi {
  const { base, http, get, post, patch, all } = rest;
  const edit: PullRequestApi['edit'] = (number, fields, signal) => patch(`/pulls/${number}`, fields, signal);

  /** Only the GraphQL API can change the draft state. It refuses with the status 200, and this returns the reason. */
  async function mutateDraft(id: string, draft: boolean, signal: AbortSignal): Promise<string | undefined> {
    const mutation = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
    const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
    const url = base.replace(/(?:\/v3)?\/repos\/[^/]+\/[^/]+$/, '/graphql');
    const { errors } = await post<{ errors?: { message: string }[] }>(
      url,
      { query, variables: { id } },
      signal,
    );
    return errors?.[0]?.message;
  }

  return {
    from: async (head, state) =>
      (await all<GitHubPull>('/pulls', { head: `${owner}:${head}`, state })).map(parsePull),
    get: async (number) => parsePull(await get(`/pulls/${number}`)),
    async create(fields, signal) {
      const created = post<GitHubPull>('/pulls', fields, signal).catch((error: unknown) => {
        // Some of GitHub's plans have no drafts in private repositories.
        if (!(error instanceof Refusal && error.status === 422 && /draft/i.test(error.message))) throw error;
        return post<GitHubPull>(
          '/pulls',
          { ...fields, draft: false, title: markTitle(fields.title, true) },
          signal,
        );
      });
      return parsePull(await created);
    },
    edit,
    async setDraft({ number }, draft, signal) {
      const pull = await get<GitHubPull>(`/pulls/${number}`);
      const refusal =
        Boolean(pull.draft) === draft ? undefined : await mutateDraft(pull.node_id, draft, signal);
      if (refusal && !draft) throw new Refusal('tracker_refused', `GitHub refused: ${refusal}`, 422);
      const title = markTitle(pull.title, Boolean(refusal));
      if (title !== pull.title) await edit(number, { title }, signal);
    },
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

    // Commit statuses and check runs need separate permissions. If the token may not read one kind, that kind is
    // skipped.
    async failedChecks(commit) {
      const read = <T>(what: string): Promise<T | undefined> =>
        unless([403, 404], get<T>(`/commits/${commit}/${what}?per_page=100`));
      const statuses = listFailedStatuses(await read('status'));
      const { check_runs = [] } = (await read<CheckRunsJson>('check-runs')) ?? {};
      return [
        ...statuses,
        ...check_runs
          .filter(({ conclusion }) => conclusion === 'failure' || conclusion === 'timed_out')
          .map(({ name, html_url, output: { title, summary, text } }) => ({
            name,
            details: [html_url, title],
            reports: [summary, text],
          })),
      ];
    },

    // A fine-grained token cannot download a private repository's pictures, but the rendered HTML of a post links to
    // signed copies.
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
