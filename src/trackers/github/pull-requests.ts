import { type Http, type PostJson, postOf, requestJson } from '../hosted/api.ts';
import type { PullRequest, PullRequestApi } from '../hosted/pull-request-api.ts';

/** The service's way to one repository. Paths are below `base`. */
export interface Requests {
  base: string;
  owner: string;
  headers: Record<string, string>;
  http: Http;
  all<T>(path: string, query?: object): Promise<T[]>;
}

type PullJson = PostJson & { number: number };

const pullOf = (pull: PullJson): PullRequest => postOf(pull, pull.number);

export function pullRequests({ base, owner, headers, http, all }: Requests): PullRequestApi {
  return {
    from: async (head) =>
      (await all<PullJson>('/pulls', { head: `${owner}:${head}`, state: 'all' })).map(pullOf),
    create: async (body, signal) =>
      pullOf(
        (await requestJson<PullJson>(http, `${base}/pulls`, { method: 'POST', headers, body, signal })).data,
      ),
  };
}
