import { OncelyError } from '../../contracts/errors.ts';
import {
  type Api,
  type Asset,
  allOf,
  type CommentJson,
  commentOf,
  type Fields,
  type HostedIssue,
  type Http,
  type Listing,
  type Named,
  numberIn,
  type Page,
  type PostJson,
  postOf,
  type RepositoryPlace,
  type RestClient,
  requestJson,
  type TrackerService,
  timeOf,
  type UploadTarget,
  unless,
} from '../hosted/api.ts';
import { backlog } from './backlog.ts';
import { commentedOn } from './commented-on.ts';
import { repositoryFiles } from './files.ts';
import { racing } from './racing.ts';

const PUBLIC_SITE = 'https://api.github.com';
const RELEASE = 'attachments';
/** github.com and GHE.com have a host for the API; Enterprise Server has a path. */
const CLOUD = /^(?:api\.|www\.|ssh\.)?(github\.com|[^.]+\.ghe\.com)$/;

function siteOf({ protocol, host, origin, pathname }: URL): string {
  const cloud = CLOUD.exec(host)?.[1];
  if (cloud) return `https://api.${cloud}`;
  const path = pathname.replace(/\/+$/, '');
  return origin + (path || (protocol === 'https:' ? '/api/v3' : ''));
}

function webHost(site: string): string {
  const { host } = new URL(site);
  return CLOUD.exec(host)?.[1] ?? host;
}

/** Enterprise Server takes no pictures as `gh --attach` sends them. An API at an unusual address is asked. */
function mediaOrigin(site: string): string | undefined {
  const { host, origin, pathname } = new URL(site);
  if (CLOUD.test(host)) return `https://uploads.${webHost(site)}`;
  return pathname === '/' ? origin : undefined;
}

export const service: TrackerService = {
  name: 'GitHub',
  publicSite: PUBLIC_SITE,
  siteOf,
  webHost,
  spell(site) {
    if (site === PUBLIC_SITE) return '';
    return siteOf(new URL(`https://${webHost(site)}`)) === site ? webHost(site) : site;
  },
  siteVariables: ['GITHUB_API_URL', 'GH_HOST'],
  tokenVariables: (site) => [
    ...(CLOUD.test(webHost(site)) ? [] : ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN']),
    'GH_TOKEN',
    'GITHUB_TOKEN',
  ],
  tokenCommand: (site) => ['gh', 'auth', 'token', '--hostname', webHost(site)],
  // A second between writes also keeps below the limit of 80 a minute.
  limits: { writeGapMs: 1000, writesPerHour: 500 },
  listingLagMs: 60_000,
  keepsCloseReason: true,
  connect,
};

interface IssueJson extends PostJson {
  number: number;
  title: string;
  state: 'open' | 'closed';
  state_reason?: string | null;
  comments: number;
  labels: Named[];
  assignees?: { login: string }[] | null;
  milestone: NameJson | null;
  repository_url: string;
  parent_issue_url?: string | null;
  sub_issues_summary?: { total: number };
  pull_request?: unknown;
  updated_at: string;
}
type NameJson = { id: number; name: string } | { number: number; title: string };
interface AssetJson {
  id: number;
  name: string;
  state: string;
  browser_download_url: string;
}
interface ReleaseJson {
  id: number;
  upload_url: string;
  assets: AssetJson[];
}
interface RepositoryJson {
  id: number;
  full_name: string;
  private: boolean;
  archived: boolean;
  has_issues: boolean;
  permissions?: { push: boolean; pull: boolean };
  parent?: { full_name: string };
}

const BY_UPDATE = { sort: 'updated', direction: 'asc' };

function connect({ site, owner, repo }: RepositoryPlace, token: string, http: Http): Api {
  const base = `${site}/repos/${owner}/${repo}`;
  const headers = {
    authorization: `token ${token}`,
    accept: 'application/vnd.github+json',
    'user-agent': 'oncely',
  };
  const read = <T>(url: string): Promise<{ data: T; headers: Headers }> =>
    requestJson(http, url, { method: 'GET', headers });
  const get = async <T>(path: string): Promise<T> => (await read<T>(base + path)).data;
  const send = async <T>(method: string, path: string, body: unknown, signal: AbortSignal): Promise<T> =>
    (await requestJson<T>(http, base + path, { method, headers, body, signal })).data;
  const post = <T>(path: string, body: object, signal: AbortSignal): Promise<T> =>
    send('POST', path, body, signal);

  async function page<T>(path: string, query: object, next: string | undefined): Promise<Page<T>> {
    const reply = await read<T[]>(
      `${base}${path}?${new URLSearchParams(next ?? { ...query, per_page: '100' })}`,
    );
    const link = /<([^>]+)>;\s*rel="next"/.exec(reply.headers.get('link') ?? '')?.[1];
    return { items: reply.data, next: link && new URL(link).search, at: timeOf(reply.headers.get('date')) };
  }
  const all = <T>(path: string, query: object = {}): Promise<T[]> => allOf((next) => page(path, query, next));
  const rest: RestClient = { base, headers, http, get, send, page, all };

  let fullName = `${owner}/${repo}`;
  /** A transferred issue answers from its new repository, and so does every issue of a renamed one. */
  async function isHere({ repository_url }: IssueJson): Promise<boolean> {
    const matches = (): boolean => repository_url.toLowerCase().endsWith(`/${fullName.toLowerCase()}`);
    if (!matches()) fullName = (await get<RepositoryJson>('')).full_name;
    return matches();
  }
  const web = `${new URL(site).protocol}//${webHost(site)}/${owner}/${repo}`;

  return {
    // An app's token, such as the one in GitHub Actions, has no user.
    login: async () => (await unless([403], read<{ login: string }>(`${site}/user`)))?.data.login,

    async repository() {
      const { data, headers } = await read<RepositoryJson>(base);
      // Only classic tokens have scopes.
      const scopes = headers.get('x-oauth-scopes')?.split(/,\s*/);
      const needed = data.private ? ['repo'] : ['repo', 'public_repo'];
      const unscoped = token.startsWith('ghp_') && scopes && !needed.some((scope) => scopes.includes(scope));
      return {
        identity: String(data.id),
        // An app's token is shown no permission at all. What it may not set is reported after the write.
        writable: !data.permissions?.pull || data.permissions.push,
        forkOf: data.parent?.full_name,
        obstacle:
          (data.archived && 'is archived. Unarchive it, or file elsewhere.') ||
          (!data.has_issues && 'has issues turned off. Turn them on in its settings, or file elsewhere.') ||
          (unscoped && `needs a token with the scope ${needed.join(' or ')}.`) ||
          undefined,
      };
    },

    async mayWrite(login) {
      // An app can post only where an administrator has installed it.
      if (login.endsWith('[bot]')) return true;
      const asked = get<{ permission: string }>(`/collaborators/${encodeURIComponent(login)}/permission`);
      const reply = await unless([403, 404], asked);
      return reply && ['admin', 'write'].includes(reply.permission);
    },
    assignable: async (login) =>
      (await unless([404], get(`/assignees/${encodeURIComponent(login)}`))) !== undefined,

    async issues({ state = 'all', label, ...listing }, next) {
      const query = { state, ...(label && { labels: label }), ...sinceOf(listing) };
      const found = await page<IssueJson>('/issues', query, next);
      return { ...found, items: found.items.filter((issue) => !issue.pull_request).map(issueOf) };
    },
    async comments(listing, next) {
      const query = { ...BY_UPDATE, ...sinceOf(listing) };
      const found = await page<CommentJson>('/issues/comments', query, next);
      return { ...found, next: laterComments(found), items: found.items.map(commentOf) };
    },
    async issue(number) {
      const issue = await get<IssueJson>(`/issues/${number}`);
      return !issue.pull_request && issue.number === number && (await isHere(issue))
        ? issueOf(issue)
        : undefined;
    },
    commentsOn: async (number) => (await all<CommentJson>(`/issues/${number}/comments`)).map(commentOf),
    commentedOn: () => commentedOn(site, fullName, async <T>(url: string) => (await read<T>(url)).data),
    createIssue: async (fields, labels, signal) =>
      issueOf(await post('/issues', { ...jsonOf(fields), labels: labels.map(({ name }) => name) }, signal)),
    updateIssue: async (number, fields, signal) =>
      issueOf(await send('PATCH', `/issues/${number}`, jsonOf(fields), signal)),
    addLabels: (number, labels, signal) =>
      post(`/issues/${number}/labels`, { labels: labels.map(({ name }) => name) }, signal),
    removeLabel: (number, { name }, signal) =>
      send('DELETE', `/issues/${number}/labels/${encodeURIComponent(name)}`, undefined, signal),
    createComment: async (number, body, signal) =>
      commentOf(await post(`/issues/${number}/comments`, { body }, signal)),
    deleteComment: (id, signal) => send('DELETE', `/issues/comments/${id}`, undefined, signal),

    rest,
    backlog: backlog({ site, owner, repo }, rest),

    names: async (kind) =>
      (await all<NameJson>(`/${kind}s`, kind === 'milestone' ? { state: 'all' } : {})).map(namedOf),
    async createName(kind, name, description, signal) {
      const fields = kind === 'label' ? { name, color: 'ededed' } : { title: name };
      return namedOf(await racing(post(`/${kind}s`, { ...fields, description }, signal)));
    },

    async linked(number, link) {
      // An issue without a parent and a server without sub-issues both answer 404.
      const others =
        link === 'parent'
          ? [(await unless([404, 410], get<IssueJson>(`/issues/${number}/parent`))) ?? []].flat()
          : await unless([404, 410], all<IssueJson>(`/issues/${number}/dependencies/blocked_by`));
      if (!others?.length) return others && [];
      // Links may cross repositories. This one may have been renamed, so the issue is asked where it is.
      const here = (await get<IssueJson>(`/issues/${number}`)).repository_url;
      return others.filter((other) => other.repository_url === here).map((other) => other.number);
    },
    async link(issue, link, other, signal) {
      if (link === 'parent')
        await post(`/issues/${other.number}/sub_issues`, { sub_issue_id: issue.id }, signal);
      else await post(`/issues/${issue.number}/dependencies/blocked_by`, { issue_id: other.id }, signal);
    },

    files: repositoryFiles({ api: base, web, media: mediaOrigin(site) }, headers, http),
    async uploadTarget() {
      const release = await unless([404], get<ReleaseJson>(`/releases/tags/${RELEASE}`));
      return release && uploadTargetOf(release);
    },
    async createUploadTarget(signal) {
      const release = {
        tag_name: RELEASE,
        name: 'Attachments',
        body: 'Files that issues show. This is not a release of the software.',
        // With no other release, GitHub calls even one with `make_latest: false` the latest.
        prerelease: true,
        make_latest: 'false',
      };
      return uploadTargetOf(await racing(post('/releases', release, signal)));
    },
    async upload({ uploadUrl }, name, data, signal) {
      const [api, to] = [new URL(site), new URL(uploadUrl)];
      const hosts = [api.hostname, `uploads.${api.hostname.replace(/^api\./, '')}`];
      if (to.protocol !== api.protocol || !hosts.includes(to.hostname)) {
        throw new OncelyError(
          'not_allowed',
          `${api.host} wants uploads at ${to.origin}, which gets no token.`,
        );
      }
      to.searchParams.set('name', name);
      const request = {
        method: 'POST',
        headers: { ...headers, 'content-type': data.type },
        body: data,
        signal,
      };
      return assetOf(JSON.parse((await racing(http(to.href, request))).text));
    },
    deleteAsset: (_uploadTarget, id, signal) => send('DELETE', `/releases/assets/${id}`, undefined, signal),
  };
}

/** GitHub refuses a page past the 30,000th comment, so each page starts a listing from the time at which the last ended. */
function laterComments({ items, next }: Page<CommentJson>): string | undefined {
  if (!next) return undefined;
  const since = Date.parse(items.at(-1)?.updated_at ?? '') - 1000;
  // A page that lies within one second can only be turned.
  if (!(since > Date.parse(items[0]?.updated_at ?? ''))) return next;
  return String(new URLSearchParams({ ...BY_UPDATE, ...sinceOf({ since }), per_page: '100' }));
}

function sinceOf({ since }: Listing): object {
  return since === undefined ? {} : { since: new Date(since).toISOString().replace(/\.\d+/, '') };
}

function jsonOf({ milestone, state, duplicateOf, ...fields }: Fields): object {
  const closing = { state: 'closed', state_reason: state, duplicate_issue_id: duplicateOf?.id };
  const opening = { state, state_reason: 'reopened' };
  return {
    ...fields,
    milestone: milestone ? milestone.id : milestone,
    ...(state && (state === 'open' ? opening : closing)),
  };
}

function issueOf(issue: IssueJson): HostedIssue {
  const parent = issue.parent_issue_url;
  return {
    ...postOf(issue, issue.number),
    title: issue.title,
    state: issue.state,
    reason: (['not_planned', 'duplicate'] as const).find((reason) => reason === issue.state_reason),
    commentCount: issue.comments,
    labels: issue.labels.map(namedOf),
    assignees: issue.assignees?.map(({ login }) => login) ?? [],
    milestone: issue.milestone && namedOf(issue.milestone),
    assets: [],
    parent: parent?.startsWith(`${issue.repository_url}/`) ? numberIn(parent) : undefined,
    subIssues: issue.sub_issues_summary?.total || undefined,
    updatedAt: Date.parse(issue.updated_at),
  };
}

function namedOf(json: NameJson): Named {
  return 'title' in json ? { id: json.number, name: json.title } : { id: json.id, name: json.name };
}

function assetOf({ id, name, state, browser_download_url }: AssetJson): Asset {
  return { id, name, url: browser_download_url, broken: state !== 'uploaded' };
}

function uploadTargetOf({ id, upload_url, assets }: ReleaseJson): UploadTarget {
  return { id, uploadUrl: upload_url.replace(/\{.*/, ''), assets: assets.map(assetOf) };
}
