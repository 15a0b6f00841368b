import type { Execution } from './execution.ts';

export const WEB_FETCH = { workflow: 'webFetch' } as const;

/**
 * The input of the `webFetch` workflow. The SDK stores its request in the database and passes `{}`. Any Temporal
 * client may pass a `url` instead, but it has no way to permit a fetch from a private network address.
 */
export interface WebFetchInput {
  url?: string;
}

export interface WebFetchResult {
  /** The URL after following redirects. */
  finalUrl: string;
  status: number;
  contentType: string;
  bytes: number;
}

export interface WebFetch extends Execution, Partial<WebFetchResult> {
  kind: 'webFetch';
  url: string;
  title?: string;
  /**
   * The fetched text, which is untrusted. HTML is converted to Markdown unless `raw` was set. It is null if the body is
   * not text.
   */
  content: string | null;
  /** The path of a file with the response's body, decompressed but otherwise unchanged. */
  path?: string;
  notes: string[];
}
