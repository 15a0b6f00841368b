/** A file in the store, by the hash of its bytes. */
export interface StagedFile {
  name: string;
  sha256: string;
  size: number;
}

export interface IssueRef {
  number: number;
  url: string;
}

export type CloseReason = 'completed' | 'not_planned' | 'duplicate';

export interface Issue extends IssueRef {
  title: string;
  body: string;
  state: 'open' | 'closed';
  /** Why it is closed. */
  reason?: CloseReason;
  labels: string[];
  assignees: string[];
  milestone: string | null;
  /** A local tracker also gives `sha256` and `size`. */
  attachments: ({ name: string; url: string } & Partial<StagedFile>)[];
  comments: { body: string; url: string }[];
  /** On a hosted tracker. A search of a very large repository gives fewer `comments` than this. */
  commentCount?: number;
  /** Given where the tracker's listing has them. */
  parent?: number;
  blockedBy?: number[];
}

export interface IssueQuery {
  /** Default: all. */
  state?: 'open' | 'closed' | 'all';
  label?: string;
  /** Words to look for in titles and bodies. The best match comes first. A search reads oncely's mirror of a hosted tracker. */
  search?: string;
}

/** What to do to an issue. Several may go together, and the comment then comes first. */
export interface IssueChange {
  /** Markdown. It is not posted again while it is the issue's last comment. */
  comment?: string;
  state?: 'open' | 'closed';
  /** With the state `closed`. Default: completed. On Gitea the other two are the labels `wontfix` and `duplicate`. */
  reason?: CloseReason;
  /** They are made where they are missing. */
  addLabels?: string[];
  removeLabels?: string[];
  /** Lets `@name` and `#12` in the comment notify and link. Default: true. */
  liveMentions?: boolean;
}
