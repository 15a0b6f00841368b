/** What oncely needs from a hosted tracker's pull requests. As with `Api`, an adapter only translates. */

export interface PullRequest {
  number: number;
  url: string;
  body: string;
}

/** A method that takes a signal makes exactly one request that writes. */
export interface PullRequestApi {
  /** From this branch of the repository itself, whatever their state. */
  from(head: string): Promise<PullRequest[]>;
  create(
    fields: Record<'head' | 'base' | 'title' | 'body', string>,
    signal: AbortSignal,
  ): Promise<PullRequest>;
}
