import { allOf, type RepositoryPlace, requestJson, unless } from '../hosted/api.ts';
import { type BacklogApi, issueName, type OpenPullJson, type TimelineEvent } from '../hosted/backlog-api.ts';
import type { Requests } from './pull-requests.ts';

interface EventJson {
  id: number;
  type: string;
  user: { login: string } | null;
  body: string;
  label: { name: string } | null;
  ref_comment: { body: string } | null;
  updated_at: string;
}
interface BlockerJson {
  number: number;
  state: string;
  repository: { full_name: string };
}

export function backlog(
  { site, owner, repo }: Omit<RepositoryPlace, 'service'>,
  { base, headers, http, page }: Requests,
): BacklogApi {
  const all = <T>(path: string, query = {}): Promise<T[]> => allOf((next) => page(base + path, query, next));

  return {
    changed: (since, next) =>
      page(`${base}/issues`, { state: 'all', since: new Date(since).toISOString() }, next),

    // Its `x-total-count` counts only the page, and events that the user may not see leave gaps in one.
    async timeline(number) {
      const events = new Map<number, EventJson>();
      for (let next = 1, before = -1; events.size > before; next++) {
        before = events.size;
        for (const event of (await page<EventJson>(`${base}/issues/${number}/timeline`, {}, `${next} 0`))
          .items)
          events.set(event.id, event);
      }
      return [...events.values()].flatMap(eventOf);
    },

    // The API has no such listing. This is the menu of the issue's page, which only a public repository gives.
    async versions(number) {
      const url = `${site}/${owner}/${repo}/issues/${number}/content-history/list?comment_id=0`;
      const { data } = await requestJson<{ results: { name: string }[] | null }>(http, url, {
        method: 'GET',
        headers,
      });
      const versions = (data.results ?? []).map(({ name }) => ({
        by: /<strong>([\w.-]+)<\/strong>/.exec(name)?.[1] ?? '',
        at: Date.parse(/<relative-time [^<>]*datetime="([^"]+)"/.exec(name)?.[1] ?? ''),
      }));
      return versions.every(({ at }) => at > 0) ? versions : undefined;
    },

    async blockers(number) {
      const blockers = await unless([404], all<BlockerJson>(`/issues/${number}/dependencies`));
      return (blockers ?? [])
        .filter(({ state }) => state === 'open')
        .map((other) => issueName(`${owner}/${repo}`, other.repository.full_name, other.number));
    },

    // A repository without commits, or with pull requests turned off, answers 404.
    openPullRequests: async () => (await unless([404], all<OpenPullJson>('/pulls', { state: 'open' }))) ?? [],
  };
}

function eventOf({ id, type, user, body, label, ref_comment, updated_at }: EventJson): TimelineEvent[] {
  const common = { id, by: user?.login ?? '', at: Date.parse(updated_at) };
  // The body of a label's removal is empty.
  if (type === 'label' && label && body) return [{ ...common, kind: 'label', label: label.name }];
  if (type === 'change_title') return [{ ...common, kind: 'title' }];
  if (type === 'comment') return [{ ...common, kind: 'comment', body }];
  return type === 'comment_ref' && ref_comment
    ? [{ ...common, kind: 'mention', body: ref_comment.body }]
    : [];
}
