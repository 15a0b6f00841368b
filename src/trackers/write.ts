/** The arguments and the result of a write to a tracker. */

import { digest } from '../contracts/digest.ts';
import type { IssueRef, StagedFile } from '../contracts/issue.ts';
import type { Membership } from '../contracts/issue-state.ts';
import { FOOTER_START } from './text/body.ts';

/**
 * Identifies one write. Repeating a write with the same key and tracker writes nothing, and returns the first result.
 */
export interface Write {
  /** 32 hex digits. They do not depend on how the target is written, so a teammate's machine derives the same key. */
  key: string;
  /** Who asks for the write: an execution, or one of its findings. */
  author: string;
}

/** The content of an issue, a comment or a Current Status block. */
export interface Draft {
  /** Ignored by `comment` and `setStatus`. */
  title: string;
  /** Markdown that is quoted from a source, and so is untrusted. */
  text: string;
  /** One line of Markdown from oncely, which ends the post. */
  footer: string;
  /** `create` and `edit` add these labels to the issue. They create any label or milestone that does not exist. */
  labels: string[];
  /** Those of `labels` that came from a document and not from a person. They never make a watch start a work. */
  sourceLabels?: string[];
  assignees: string[];
  milestone?: string;
  /** The files to attach, each with the fingerprint that records that the issue has it. */
  attachments: (StagedFile & { fingerprint: string })[];
  /** The digests by which `locate` will find this post. */
  fingerprints: string[];
  /** Further fingerprints, which earlier releases did not write. */
  aliases?: string[];
  /** The `--sync` sets of a new issue. Only `create` uses this. */
  membership?: Membership;
  /** Lets `@name` and `#12` in the text notify people and link issues. */
  liveMentions: boolean;
}

export interface Written extends IssueRef {
  commentUrl?: string;
  /** Who asked for the write that took effect. After a repeat, that is the first caller. */
  author: string;
  /** Messages about fields or files that the tracker ignored, although the write succeeded. */
  warnings: string[];
  /** The attachments that the tracker refused. oncely keeps its copies of them. */
  refused: StagedFile[];
}

export type Link = 'parent' | 'blockedBy';

/**
 * Derives a new key for a write that must be made again because it was undone or overwritten. The ledger would ignore
 * the old key.
 */
export const deriveNextKey = (key: string): string => digest(key, 'again');

/** Builds a comment with no attachments and no live mentions. Its footer names the execution that posts it. */
export function buildPlainComment(text: string, kind: string, id: string): Draft {
  const footer = `${FOOTER_START} ${kind} \`${id}\`</sub>`;
  const none = { labels: [], assignees: [], attachments: [], fingerprints: [] };
  return { ...none, title: '', text, footer, liveMentions: false };
}
