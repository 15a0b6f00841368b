/** What oncely needs from a hosted tracker. An adapter only translates; it decides nothing and repeats nothing. */

import { type ErrorCode, OncelyError } from '../../contracts/errors.ts';
import type { CloseReason, Issue } from '../../contracts/issue.ts';
import type { Link } from '../tracker.ts';
import type { BacklogApi } from './backlog-api.ts';

/** A repository. `site` is the URL that its token is sent to, without a final slash. */
export interface RepositoryPlace {
  service: string;
  site: string;
  owner: string;
  repo: string;
}

export interface TrackerService {
  name: string;
  /** The public site, which a target need not spell and a project may name. */
  publicSite?: string;
  /** The site that a host or URL, as a person writes it, stands for. */
  siteOf(address: URL): string;
  /** How a target spells that site. Empty for the public one. */
  spell(site: string): string;
  /** The host that git remotes and issue links name. */
  webHost(site: string): string;
  /** Variables that may name the user's site. */
  siteVariables: string[];
  tokenVariables(site: string): string[];
  /** A program that prints the user's token. */
  tokenCommand?(site: string): [string, ...string[]];
  /** Published limits on writes. */
  limits?: WriteLimits;
  /** How long after its timestamp a change may first show in a listing. */
  listingLagMs: number;
  /** Whether an issue has a field for why it was closed. */
  keepsCloseReason: boolean;
  connect(place: RepositoryPlace, token: string, http: Http): Api;
}

export interface WriteLimits {
  writeGapMs: number;
  writesPerHour: number;
}

export interface HttpRequest {
  method: string;
  /** For a POST that changes nothing, and so may be repeated and counts against no limit on writes. */
  onlyReads?: true;
  headers: Record<string, string>;
  body?: unknown;
  signal?: AbortSignal;
}

export interface HttpReply {
  status: number;
  headers: Headers;
  text: string;
}

/** Gives a whole, successful reply. Throws Refusal or NotYet if nothing was done; any other error is a doubt. */
export type Http = (url: string, request: HttpRequest) => Promise<HttpReply>;

/** One request with an optional JSON body. Gives the parsed reply. */
export async function requestJson<T>(
  http: Http,
  url: string,
  { headers, body, ...request }: HttpRequest,
): Promise<{ data: T; headers: Headers }> {
  const json = body !== undefined && {
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  };
  const reply = await http(url, { ...request, headers, ...json });
  return { data: JSON.parse(reply.text || 'null'), headers: reply.headers };
}

/** The tracker answered, and did nothing. */
export class Refusal extends OncelyError {
  readonly status: number;

  constructor(code: ErrorCode, message: string, status: number) {
    super(code, message);
    this.status = status;
  }
}

/** Gives undefined where the tracker answers with one of these statuses. */
export async function unless<T>(statuses: number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof Refusal && statuses.includes(error.status)) return undefined;
    throw error;
  }
}

export interface Repository {
  /** Tells it from an earlier repository of the same name. */
  identity: string;
  /** False if the token's user may only open issues and comment. */
  writable: boolean;
  /** Why it takes no issues, as the end of a sentence that starts with its name. */
  obstacle?: string;
  /** OWNER/REPO of what it is a fork of. */
  forkOf?: string;
}

export type NameKind = 'label' | 'milestone';

export interface Named {
  id: number;
  name: string;
  description?: string;
}

export interface Asset {
  id: number;
  name: string;
  url: string;
  /** An upload that broke off, and blocks its name. */
  broken?: boolean;
}

/** Where uploads go: an issue, or a release. */
export interface UploadTarget {
  id: number;
  uploadUrl: string;
  assets: Asset[];
}

/** Two ways to keep a file that belong to no issue, start no workflow and make no branch or tag. */
export interface RepositoryFiles {
  /** The content type under which the site takes this file as a picture or a video, if it does. */
  mediaType(file: { name: string; size: number }): string | undefined;
  /** Gives the URL. Nothing lists what was uploaded. */
  uploadMedia(repository: string, name: string, content: Blob, signal: AbortSignal): Promise<string>;

  /** The URL of the file that `createRef` keeps under this name. */
  committed(name: string): Promise<string | undefined>;
  /** These three give a hash. The same arguments make the same object. */
  createBlob(content: Buffer, signal: AbortSignal): Promise<string>;
  createTree(name: string, blob: string, signal: AbortSignal): Promise<string>;
  createCommit(name: string, tree: string, signal: AbortSignal): Promise<string>;
  /** Gives the file's URL. */
  createRef(name: string, commit: string, signal: AbortSignal): Promise<string>;
}

export interface Post {
  id: number;
  /** The issue's. */
  number: number;
  url: string;
  body: string;
  author: string;
}

export interface HostedIssue extends Post {
  title: string;
  state: Issue['state'];
  reason?: CloseReason;
  commentCount?: number;
  labels: Named[];
  assignees: string[];
  milestone: Named | null;
  assets: Asset[];
  parent?: number;
  subIssues?: number;
  updatedAt: number;
}

export interface Fields {
  title?: string;
  body?: string;
  assignees?: string[];
  milestone?: Named | null;
  state?: 'open' | CloseReason;
  duplicateOf?: Post;
}

export interface Commented {
  /** The latest first. */
  numbers: number[];
  complete: boolean;
}

export interface Page<T> {
  items: T[];
  /** Asks for the next page. */
  next: string | undefined;
  /** The server's clock. */
  at: number;
}

export interface Listing {
  /** Only what changed at or after this time. */
  since?: number;
  state?: 'open' | 'closed' | 'all';
  /** For issues. Others may be listed too. */
  label?: string;
}

export async function allOf<T>(read: (page?: string) => Promise<Page<T>>): Promise<T[]> {
  let page = await read();
  const items = [...page.items];
  while (page.next) {
    page = await read(page.next);
    items.push(...page.items);
  }
  return items;
}

/** Sends authenticated requests to one repository's REST API. Each path is relative to `base`. */
export interface RestClient {
  base: string;
  headers: Record<string, string>;
  http: Http;
  get<T>(path: string): Promise<T>;
  send<T>(method: string, path: string, body: unknown, signal: AbortSignal): Promise<T>;
  page<T>(path: string, query: Record<string, string>, next?: string): Promise<Page<T>>;
  /** Reads every page of a listing. */
  all<T>(path: string, query?: Record<string, string>): Promise<T[]>;
}

export function timeOf(date: string | null | undefined): number {
  return Date.parse(date ?? '') || Date.now();
}

/** A method that takes a signal makes exactly one request that writes. */
export interface Api {
  /** Undefined for a token that may not ask. */
  login(): Promise<string | undefined>;
  repository(): Promise<Repository>;
  /** Undefined if the token may not ask. */
  mayWrite(login: string): Promise<boolean | undefined>;
  assignable(login: string): Promise<boolean>;

  /** Without pull requests. */
  issues(listing: Listing, page?: string): Promise<Page<HostedIssue>>;
  comments(listing: Listing, page?: string): Promise<Page<Post>>;
  /** Undefined for a pull request, and for an issue that was moved to another repository. */
  issue(number: number): Promise<HostedIssue | undefined>;
  commentsOn(number: number): Promise<Post[]>;
  /** The issues on which oncely has commented. Only where requests are too scarce to list every comment. */
  commentedOn?(): Promise<Commented>;
  createIssue(fields: Fields, labels: Named[], signal: AbortSignal): Promise<HostedIssue>;
  updateIssue(number: number, fields: Fields, signal: AbortSignal): Promise<HostedIssue>;
  /** Returns all that the issue has now. */
  addLabels(number: number, labels: Named[], signal: AbortSignal): Promise<Named[]>;
  removeLabel(number: number, label: Named, signal: AbortSignal): Promise<void>;
  createComment(number: number, body: string, signal: AbortSignal): Promise<Post>;
  deleteComment(id: number, signal: AbortSignal): Promise<void>;

  rest: RestClient;
  backlog: BacklogApi;

  names(kind: NameKind): Promise<Named[]>;
  createName(kind: NameKind, name: string, description: string, signal: AbortSignal): Promise<Named>;
  /** Only where a name can exist twice. */
  deleteName?(kind: NameKind, id: number, signal: AbortSignal): Promise<void>;

  /** The parent or the blockers. Undefined if the tracker has no such links. */
  linked(number: number, link: Link): Promise<number[] | undefined>;
  link(issue: HostedIssue, link: Link, other: HostedIssue, signal: AbortSignal): Promise<void>;

  /** Only where a file can go up before its issue exists. */
  files?: RepositoryFiles;
  /** Undefined until `createUploadTarget` has made it. */
  uploadTarget(number: number): Promise<UploadTarget | undefined>;
  /** Only where all issues share one upload target. On GitHub this publishes a release, so the user must ask for it. */
  createUploadTarget?(signal: AbortSignal): Promise<UploadTarget>;
  /** The largest upload in bytes, where it is below oncely's own limit. */
  uploadLimit?(): Promise<number>;
  upload(uploadTarget: UploadTarget, name: string, content: Blob, signal: AbortSignal): Promise<Asset>;
  deleteAsset(uploadTarget: UploadTarget, id: number, signal: AbortSignal): Promise<void>;
}

/** An issue or a comment, as GitHub and Gitea both give it. */
export interface PostJson {
  id: number;
  html_url: string;
  body?: string | null;
  user: { login: string } | null;
}

export type CommentJson = PostJson & { issue_url: string; updated_at: string };

export const numberIn = (url: string): number => Number(url.split('/').at(-1));

export function postOf({ id, html_url, body, user }: PostJson, number: number): Post {
  return { id, number, url: html_url, body: body ?? '', author: user?.login ?? '' };
}

export const commentOf = (comment: CommentJson): Post => postOf(comment, numberIn(comment.issue_url));
