import type { Commented } from '../hosted/api.ts';
import { type CommentJson, parseNumber } from '../hosted/json.ts';
import { Refusal } from '../hosted/rest.ts';
import { FOOTER_START } from '../text/body.ts';

interface Results {
  total_count: number;
  incomplete_results: boolean;
  items: { number: number }[];
}

/** GitHub's search returns at most 1,000 results. */
const PAGES = 10;

/**
 * Finds the issues that oncely has commented on. All of oncely's comments have the word "oncely" in their footer, so
 * this searches for that word. The search index lags behind, so the latest comments are read too.
 */
export async function commentedOn(
  site: string,
  path: string,
  get: <T>(url: string) => Promise<T>,
): Promise<Commented> {
  const latest = await get<CommentJson[]>(
    `${site}/repos/${path}/issues/comments?sort=updated&direction=desc&per_page=100`,
  );
  const recent = latest
    .filter(({ body }) => body?.includes(FOOTER_START))
    .map(({ issue_url }) => parseNumber(issue_url));
  const found: number[] = [];
  let complete = false;
  try {
    for (let page = 1, more = true; more && page <= PAGES; page++) {
      const q = `oncely repo:${path} is:issue in:comments`;
      const query = new URLSearchParams({ q, sort: 'updated', per_page: '100', page: String(page) });
      const { items, total_count, incomplete_results } = await get<Results>(`${site}/search/issues?${query}`);
      found.push(...items.map(({ number }) => number));
      more = items.length > 0 && found.length < total_count;
      complete = !more && !incomplete_results;
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  return { numbers: [...new Set([...recent, ...found])], complete };
}
