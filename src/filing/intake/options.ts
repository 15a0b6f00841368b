import type { Corrections } from '../../contracts/issue-run.ts';
import type { StartOptions, TargetOptions } from '../../contracts/options.ts';
import type { Bytes } from '../../home/staged-files.ts';
import type { FormatOptions } from '../../sources/reading.ts';

export interface FileOptions extends StartOptions, TargetOptions, FormatOptions, Corrections {
  /** Paths, URLs, `-` for stdin, or bytes with a name. */
  sources?: (string | GivenSource)[];
  /** Notes given inline, read after the sources. */
  text?: string;
  /** Files of any type, as paths or as bytes with a name. Each goes to the findings that name it, else to the first. */
  attach?: (string | Pick<GivenSource, 'name' | 'bytes'>)[];
  /** Files, named or mentioned, must lie in this folder once links are resolved, or be pasted images. Default: anywhere. */
  within?: string;
  /** Private targets, addresses or ranges that a URL among the sources may reach. */
  allow?: string[];
  /** Files with the default actions. Default: the run waits for `review`. */
  yes?: boolean;
  /** Files what is sure. If there are `doubts` or likely duplicates, the run then waits for `review` with the rest. */
  ifSure?: boolean;
  /** The lasting ID of a single finding. A changed text is a comment on its issue, and a repeat reopens one that was closed as done. */
  key?: string;
  /** The sources are the whole of the set with this name. What has left it is closed, and what returns is reopened. */
  sync?: string;
  /** Lets `sync` close more than half of a set of ten or more. Default: that waits for `review`, even with `yes`. */
  allowMassClose?: boolean;
  /** Goes on without attachments that cannot be read, and says so in the issue. Default: stops before anything is filed. */
  allowMissing?: boolean;
  /** An agent that splits the sources, for prose without structure. Default: they are split by their structure. */
  extractWith?: string;
  /** Added to every finding. */
  labels?: string[];
  assignees?: string[];
  /** By name. It is made if it is missing. */
  milestone?: string;
  /** Each new issue becomes a sub-issue of this one. With `bundle`, only the tracking issue does. */
  parent?: number;
  /** Each new issue is blocked by these. With `bundle`, only the tracking issue is. */
  blockedBy?: number[];
  /** The title of a tracking issue, made first, whose sub-issues the findings become. */
  bundle?: string;
  /** In a bundle, each finding is blocked by the one before it. */
  ordered?: boolean;
  /** Lets `@name` and `#12` in the sources notify and link. Default: they are made inert on a remote tracker. */
  liveMentions?: boolean;
}

/** A source that is no file on this machine. */
export interface GivenSource {
  /** What to call it. A suffix picks the format. */
  name: string;
  bytes: Bytes;
  /** A lasting name, such as a URL. With one, changed text under the same title becomes a comment. */
  origin?: string;
  /** Where to look for files that it mentions. Without one, it can attach none. */
  folder?: string;
  /** What its sender says that it is in. The `encoding` option overrides it. */
  encoding?: string;
  /** It has no name of its own, as stdin has none. */
  nameless?: boolean;
}
