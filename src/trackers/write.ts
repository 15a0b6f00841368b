/** The arguments and the result of a write to a tracker. */
import type { IssueRef, StagedFile } from '../contracts/issue.ts';
import type { Membership } from '../contracts/issue-state.ts';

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

export type Link = 'parent' | 'blockedBy';
