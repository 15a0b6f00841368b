import { type Http, type Page, type PostJson, postOf, requestJson } from '../hosted/api.ts';
import type { PullRequestApi } from '../hosted/pull-request-api.ts';

/** The service's way to one repository, whose address in the API is `base`. */
export interface Requests {
  base: string;
  headers: Record<string, string>;
  http: Http;
  page<T>(url: string, query: Record<string, string>, next?: string): Promise<Page<T>>;
}

interface PullJson extends PostJson {
  number: number;
  head: { label: string };
}

export function pullRequests({ base, headers, http, page }: Requests): PullRequestApi {
  return {
    async from(head) {
      // The API has no filter by branch. The newest come first, and oncely looks only for one that it has just made.
      const { items } = await page<PullJson>(`${base}/pulls`, { state: 'all' });
      return items.filter((pull) => pull.head.label === head).map((pull) => postOf(pull, pull.number));
    },
    async create(body, signal) {
      const { data } = await requestJson<PullJson>(http, `${base}/pulls`, {
        method: 'POST',
        headers,
        body,
        signal,
      });
      return postOf(data, data.number);
    },
  };
}
