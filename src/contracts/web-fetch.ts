import type { Execution } from './execution.ts';

export const WEB_FETCH = { workflow: 'webFetch' } as const;

/**
 * The workflow's input. The SDK stores its request and passes `{}`. Any other client may pass a URL, but cannot allow a
 * private address.
 */
export interface WebFetchInput {
  url?: string;
}

export interface WebFetchResult {
  /** The URL after all redirects. */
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
   * The content, which is untrusted. A web page is converted to Markdown unless `raw` was set. Null if the body is not
   * text.
   */
  content: string | null;
  /** The path of a file that holds the original body, decompressed. */
  path?: string;
  notes: string[];
}
