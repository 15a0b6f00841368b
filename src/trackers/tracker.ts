import type { Issue, IssueQuery, IssueRef, StagedFile } from '../contracts/issue.ts';
import type { Amendment, Membership, Snapshot, Standing } from '../contracts/issue-state.ts';
import type { IssueText } from '../store/mirror-rows.ts';
import type { Backlog } from './backlog.ts';
import type { Connection } from './hosted/connection.ts';
import type { HeldSecrets } from './text/held-secrets.ts';

/** Names one write. The same key never writes twice on one target, and returns the first result. */
export interface Write {
  /** 32 hex digits that do not depend on the target, so that a teammate's home derives the same. */
  key: string;
  /** Who asks: an execution, or one finding of it. */
  author: string;
}

/** What an issue, a comment or a Current Status block is to say. */
export interface Draft {
  /** Ignored by `comment` and `setStatus`. */
  title: string;
  /** Markdown, quoted from a source: untrusted. */
  text: string;
  /** The last thing that a reader sees: one line of oncely's own Markdown. */
  footer: string;
  /** `create` and `edit` add these to the issue, and make labels and the milestone where they are missing. */
  labels: string[];
  /** Those of the labels that no person gave. Adding them asks no watch for a work. */
  sourceLabels?: string[];
  assignees: string[];
  milestone?: string;
  /** Each comes with the fingerprint that says the issue has it. */
  attachments: (StagedFile & { fingerprint: string })[];
  /** Digests that `locate` will find here from now on. */
  fingerprints: string[];
  /** More of them, which earlier releases did not write. */
  aliases?: string[];
  /** For `create`. */
  membership?: Membership;
  /** Lets `@name` and `#12` in the text notify and link. */
  liveMentions: boolean;
}

export interface Written extends IssueRef {
  commentUrl?: string;
  /** Who asked for the write that counted. */
  author: string;
  /** What the tracker refused or dropped, although the write went through. */
  warnings: string[];
  /** Attachments that the tracker did not take. They stay staged. */
  refused: StagedFile[];
}

export interface Located extends Standing {
  commentUrl?: string;
}

export type Link = 'parent' | 'blockedBy';

export type { IssueText };

/**
 * An issue tracker. Any method may throw OncelyError, which is final for that call, or NotYet, which asks
 * for the same call later. A write that takes several requests goes on where it stopped.
 */
export interface Tracker {
  /** The canonical spelling of its target. */
  readonly target: string;
  /** False if it lives in the store: then nothing leaves the machine, and its writes join the caller's transaction. */
  readonly remote: boolean;
  /** The authenticated connection to a hosted tracker's repository. The local tracker has none. */
  readonly connection?: Connection;
  /** The tokens and keys that no write may contain. Only a hosted tracker has them. */
  readonly heldSecrets?: HeldSecrets;
  readonly backlog: Backlog;

  /** Throws unless the token may write issues here. Returns what the tracker is going to drop. */
  check(): Promise<string[]>;
  /** Catches up with other people's changes, unless it did within `maxAgeMs`. Returns what it could not read. */
  refresh(maxAgeMs: number): Promise<string[]>;
  /** Reads the issue's comments if `refresh` skipped them, and says whether it had. */
  readSkipped(number: number): Promise<boolean>;
  /** Reads one issue again. Throws `not_found`. */
  reload(number: number): Promise<void>;

  // These make no request: they answer from what was last read or written.
  /** Where each of these fingerprints is, if anywhere. An open issue wins over a closed one. */
  locate(fingerprints: string[]): Promise<Map<string, Located>>;
  /** The same with every place of each, best first. */
  locateAll(fingerprints: string[]): Promise<Map<string, Located[]>>;
  /** Every issue that was not withdrawn, to compare findings with. Bodies may be cut. */
  texts(): Promise<IssueText[]>;
  /** The issues that are in this set, or have left it. */
  members(set: string): Promise<Standing[]>;
  snapshot(number: number): Promise<Snapshot | undefined>;
  /** As `list`. A deleted issue or comment may still be among them, and old comments may be missing. */
  listKnown(query: Omit<IssueQuery, 'search'>): Promise<Issue[]>;

  /** In order of number. The caller applies `search`. */
  list(query: Omit<IssueQuery, 'search'>): Promise<Issue[]>;
  /** Throws `not_found`. */
  get(number: number): Promise<Issue>;

  create(write: Write, draft: Draft): Promise<Written>;
  comment(write: Write, number: number, draft: Draft): Promise<Written>;
  /** Replaces the title and the text. Earlier fingerprints and attachments stay. */
  edit(write: Write, number: number, draft: Draft): Promise<Written>;
  /** Changes the Current Status block and nothing else that a reader sees. */
  setStatus(write: Write, number: number, draft: Draft): Promise<Written>;
  close(write: Write, number: number): Promise<Written>;
  amend(write: Write, number: number, amendment: Amendment): Promise<Written>;
  /** Takes a URL that `get` gave. The comment's fingerprints go with it. */
  removeComment(write: Write, number: number, url: string): Promise<void>;
  /** Makes `other` the parent of `number`, or its blocker. */
  link(write: Write, number: number, link: Link, other: number): Promise<Written>;

  /** Looks once more after doubts, and closes late twins as duplicates. Returns a sentence on each. */
  closeTwins(): Promise<string[]>;
  /** When this many more writes can be through, where published rate limits say. */
  expectedEnd(writes: number): Promise<number | undefined>;
}
