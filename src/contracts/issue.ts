/** A file that oncely has copied into its store, identified by the hash of its bytes. */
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
  /** Why the issue is closed. */
  reason?: CloseReason;
  labels: string[];
  assignees: string[];
  milestone: string | null;
  /** A local tracker also gives `sha256` and `size`. */
  attachments: ({ name: string; url: string } & Partial<StagedFile>)[];
  comments: { body: string; url: string }[];
  /** The number of comments, on a hosted tracker. In a search of a very large repository, `comments` may have fewer. */
  commentCount?: number;
  /** `parent` and `blockedBy` are set only if the tracker includes them in its reply. */
  parent?: number;
  blockedBy?: number[];
}

export interface IssueQuery {
  /** Default: all. */
  state?: 'open' | 'closed' | 'all';
  label?: string;
  /**
   * Words to search for in titles and bodies. The best match comes first. For a hosted tracker, oncely searches its
   * local copy.
   */
  search?: string;
}

/** A change to an issue. Several fields may be combined, and the comment is then posted first. */
export interface IssueChange {
  /** A comment in Markdown. It is not posted again if it is already the issue's last comment. */
  comment?: string;
  state?: 'open' | 'closed';
  /**
   * Why the issue is closed. Default: `completed`. On Gitea, the other two reasons become the labels `wontfix` and
   * `duplicate`.
   */
  reason?: CloseReason;
  /** Labels to add. Any that do not exist are created. */
  addLabels?: string[];
  removeLabels?: string[];
  /** Lets `@name` and `#12` in the comment notify people and link issues. Default: true. */
  liveMentions?: boolean;
}
