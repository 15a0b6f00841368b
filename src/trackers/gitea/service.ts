/** The adapter for Gitea and Forgejo, which share this part of their API. */

import {
  type Api,
  type Asset,
  type CommentJson,
  type Fields,
  type HostedIssue,
  type Listing,
  type Named,
  type PostJson,
  parseComment,
  parsePost,
  type RepositoryPlace,
  type TrackerService,
} from '../hosted/api.ts';
import { createRestClient, type Http, type Page, parseDate, unless } from '../hosted/rest.ts';
import { backlog } from './backlog.ts';

export const service: TrackerService = {
  name: 'Gitea',
  siteOf: ({ origin, pathname }) => origin + pathname.replace(/(?:\/api\/v1)?\/*$/, ''),
  spell: (site) => site,
  webHost: (site) => new URL(site).host,
  siteVariables: ['GITEA_URL', 'GITEA_SERVER_URL'],
  tokenVariables: () => ['GITEA_TOKEN'],
  listingLagMs: 5000,
  keepsCloseReason: false,
  connect,
};

interface IssueJson extends PostJson {
  number: number;
  title: string;
  state: 'open' | 'closed';
  comments: number;
  labels: NameJson[] | null;
  assignees: { login: string }[] | null;
  milestone: NameJson | null;
  assets: AssetJson[] | null;
  pull_request: unknown;
  repository: { owner: string; name: string };
  updated_at: string;
}
interface NameJson {
  id: number;
  name?: string;
  title?: string;
  description: string;
}
interface AssetJson {
  id: number;
  name: string;
  browser_download_url: string;
}
interface RepositoryJson {
  id: number;
  created_at: string;
  archived: boolean;
  has_issues: boolean;
  external_tracker?: unknown;
  permissions: { push: boolean };
  parent: { full_name: string } | null;
}

function connect({ site, owner, repo }: RepositoryPlace, token: string, http: Http): Api {
  const api = `${site}/api/v1`;
  const base = `${api}/repos/${owner}/${repo}`;
  const headers = { authorization: `token ${token}`, accept: 'application/json', 'user-agent': 'oncely' };

  const rest = createRestClient(base, headers, http, readPage);
  const { get, send, page, all } = rest;
  const remove = (path: string, signal: AbortSignal): Promise<void> =>
    send('DELETE', path, undefined, signal);

  /**
   * Reads one page. It counts items to find the end, because only some listings have a `link` header, and a server may
   * return shorter pages than requested.
   */
  async function readPage<T>(url: string, query: Record<string, string>, next = '1 0'): Promise<Page<T>> {
    const [number = 1, before = 0] = next.split(' ').map(Number);
    const search = new URLSearchParams({ ...query, limit: '50', page: String(number) });
    const reply = await http(`${url}?${search}`, { method: 'GET', headers });
    const items = (JSON.parse(reply.text) as T[] | null) ?? [];
    const seen = before + items.length;
    const total = reply.headers.get('x-total-count');
    const more = items.length > 0 && (total === null ? items.length === 50 : seen < Number(total));
    return {
      items,
      next: more ? `${number + 1} ${seen}` : undefined,
      at: parseDate(reply.headers.get('date')),
    };
  }

  return {
    login: async () => (await unless([403], get<{ login: string }>(`${api}/user`)))?.login,

    async repository() {
      const json = await get<RepositoryJson>(base);
      return {
        identity: `${json.id}-${Date.parse(json.created_at)}`,
        writable: json.permissions.push,
        forkOf: json.parent?.full_name,
        obstacle:
          (json.archived && 'is archived. Unarchive it, or file elsewhere.') ||
          ((!json.has_issues || Boolean(json.external_tracker)) &&
            'has issues turned off. Turn them on in its settings, or file elsewhere.') ||
          undefined,
      };
    },

    async mayWrite(login) {
      const url = `/collaborators/${encodeURIComponent(login)}/permission`;
      const reply = await unless([403, 404], get<{ permission: string }>(url));
      return reply && ['owner', 'admin', 'write'].includes(reply.permission);
    },
    assignable: async (login) =>
      (await get<{ login: string }[]>('/assignees')).some(
        (user) => user.login.toLowerCase() === login.toLowerCase(),
      ),

    async issues({ state = 'all', label, ...listing }, next) {
      const found = await page<IssueJson>(
        '/issues',
        { state, type: 'issues', ...(label && { labels: label }), ...sinceQuery(listing) },
        next,
      );
      return { ...found, items: found.items.map(parseIssue) };
    },
    async comments(listing, next) {
      const found = await page<CommentJson>('/issues/comments', sinceQuery(listing), next);
      // A comment on a pull request has no `issue_url`.
      return { ...found, items: found.items.filter((comment) => comment.issue_url).map(parseComment) };
    },
    async issue(number) {
      const issue = await get<IssueJson>(`/issues/${number}`);
      return issue.pull_request ? undefined : parseIssue(issue);
    },
    commentsOn: async (number) => (await get<CommentJson[]>(`/issues/${number}/comments`)).map(parseComment),
    async createIssue(fields, labels, signal) {
      const body = { ...encodeFields(fields), labels: labels.map(({ id }) => id) };
      return parseIssue(await send('POST', '/issues', body, signal));
    },
    updateIssue: async (number, fields, signal) =>
      parseIssue(await send('PATCH', `/issues/${number}`, encodeFields(fields), signal)),
    async addLabels(number, labels, signal) {
      const fields = { labels: labels.map(({ id }) => id) };
      return (await send<NameJson[]>('POST', `/issues/${number}/labels`, fields, signal)).map(parseName);
    },
    removeLabel: (number, { id }, signal) => remove(`/issues/${number}/labels/${id}`, signal),
    createComment: async (number, body, signal) =>
      parsePost(await send('POST', `/issues/${number}/comments`, { body }, signal), number),
    deleteComment: (id, signal) => remove(`/issues/comments/${id}`, signal),

    rest,
    backlog: backlog({ site, owner, repo }, rest),

    async names(kind) {
      if (kind === 'milestone') return (await all<NameJson>('/milestones', { state: 'all' })).map(parseName);
      const own = await all<NameJson>('/labels');
      const inherited = await unless([403, 404], all<NameJson>(`${api}/orgs/${owner}/labels`));
      return [...own, ...(inherited ?? [])].map(parseName);
    },
    async createName(kind, name, description, signal) {
      const fields = kind === 'label' ? { name, color: '#ededed' } : { title: name };
      return parseName(await send('POST', `/${kind}s`, { ...fields, description }, signal));
    },
    deleteName: (kind, id, signal) => remove(`/${kind}s/${id}`, signal),

    async linked(number, link) {
      if (link === 'parent') return undefined;
      const blockers = await unless([404], all<IssueJson>(`/issues/${number}/dependencies`));
      return blockers?.map((blocker) => blocker.number);
    },
    async link(issue, _link, other, signal) {
      // The request must use the server's current spelling of the repository, which changes when it is renamed.
      const { repository } = await get<IssueJson>(`/issues/${other.number}`);
      const blocker = { owner: repository.owner, repo: repository.name, index: other.number };
      await send('POST', `/issues/${issue.number}/dependencies`, blocker, signal);
    },

    async uploadTarget(number) {
      const uploadUrl = `${base}/issues/${number}/assets`;
      return {
        id: number,
        uploadUrl,
        assets: ((await get<AssetJson[] | null>(uploadUrl)) ?? []).map(parseAsset),
      };
    },
    async uploadLimit() {
      const settings = await get<{ enabled: boolean; max_size: number }>(`${api}/settings/attachment`);
      return settings.enabled ? settings.max_size * 1024 * 1024 : 0;
    },
    async upload({ uploadUrl }, name, content, signal) {
      const body = new (await import('undici')).FormData();
      body.set('attachment', content, name);
      const reply = await http(uploadUrl, { method: 'POST', headers, body, signal });
      return parseAsset(JSON.parse(reply.text) as AssetJson);
    },
    deleteAsset: (uploadTarget, id, signal) => remove(`/issues/${uploadTarget.id}/assets/${id}`, signal),
  };
}

function sinceQuery({ since }: Listing): Record<string, string> {
  return since === undefined ? {} : { since: new Date(since).toISOString() };
}

function encodeFields({ milestone, state, duplicateOf: _, ...fields }: Fields): object {
  return {
    ...fields,
    milestone: milestone === null ? 0 : milestone?.id,
    state: state && (state === 'open' ? state : 'closed'),
  };
}

function parseIssue(issue: IssueJson): HostedIssue {
  return {
    ...parsePost(issue, issue.number),
    title: issue.title,
    state: issue.state,
    commentCount: issue.comments,
    labels: issue.labels?.map(parseName) ?? [],
    assignees: issue.assignees?.map(({ login }) => login) ?? [],
    milestone: issue.milestone && parseName(issue.milestone),
    assets: issue.assets?.map(parseAsset) ?? [],
    updatedAt: Date.parse(issue.updated_at),
  };
}

function parseName({ id, name, title, description }: NameJson): Named {
  return { id, name: name ?? title ?? '', description };
}

function parseAsset({ id, name, browser_download_url }: AssetJson): Asset {
  return { id, name, url: browser_download_url };
}
