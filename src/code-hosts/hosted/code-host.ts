import { digest } from '../../contracts/digest.ts';
import type { IssueRef } from '../../contracts/issue.ts';
import type { Post } from '../../trackers/hosted/api.ts';
import type { Connection } from '../../trackers/hosted/connection.ts';
import { Refusal } from '../../trackers/hosted/rest.ts';
import { isTried, writeOnce, writeRepeatable } from '../../trackers/hosted/write-once.ts';
import { withFooter } from '../../trackers/text/body.ts';
import { compose } from '../../trackers/text/compose.ts';
import { readMarker, withMarker } from '../../trackers/text/marker.ts';
import { closedBy } from '../../trackers/text/relations.ts';
import type { Draft, Write } from '../../trackers/write.ts';
import type { CodeHost, Feedback, OpenPullRequest, PullRequest } from '../code-host.ts';
import type { HostedPullRequest, PullRequestApi, Review } from './api.ts';

/** A review comment is quoted with this many lines of the diff above it. */
const HUNK_LINES = 8;
const WORK_BRANCH = /^oncely\/issue-(\d+)(?:-\d+)?$/;

export class HostedCodeHost implements CodeHost {
  readonly #connection: Connection;
  readonly #pulls: PullRequestApi;

  constructor(connection: Connection, pulls: PullRequestApi) {
    this.#connection = connection;
    this.#pulls = pulls;
  }

  async listOpen(): Promise<OpenPullRequest[]> {
    return (await this.#pulls.listOpen()).map(({ number, html_url, title, body, head, base }) => {
      // A branch in a fork can have any name, so only a branch of the repository itself counts as a work's.
      const own = head.repo?.id === base.repo?.id && WORK_BRANCH.exec(head.ref)?.[1];
      const issues = own ? [Number(own)] : closedBy(`${title}\n${body ?? ''}`);
      return { number, url: html_url, issues, byOncely: Boolean(own) };
    });
  }

  async from(head: string): Promise<HostedPullRequest | undefined> {
    return (await this.#pulls.from(head, 'open'))[0];
  }

  get(number: number): Promise<PullRequest> {
    return this.#pulls.get(number);
  }

  async open(
    { key, author }: Write,
    { head, base, closes }: { head: string; base: string; closes: number },
    draft: Draft,
  ): Promise<IssueRef> {
    const { host } = this.#connection;
    const { title, first } = await compose(draft, 'issue', [], host);
    const body = withMarker(withFooter(`Closes #${closes}\n\n${first.text}`, draft.footer), { key });
    const find = async (): Promise<HostedPullRequest | undefined> =>
      (await this.#pulls.from(head, 'all')).find(
        (pull) => pull.state === 'open' || readMarker(pull.body).marker?.key === key,
      );
    const send = (signal: AbortSignal): Promise<HostedPullRequest> =>
      this.#pulls.create({ head, base, title, body }, signal).catch(async (error: unknown) => {
        // GitHub and Gitea both refuse a second pull request between the same branches, so the existing one is used.
        const there = error instanceof Refusal && (await this.from(head));
        if (there) return there;
        throw error;
      });
    const step = { name: `pull/${key}`, author, send, find };
    const wasTried = await isTried(this.#connection, step.name);
    const { result } = await writeOnce(this.#connection, step);
    if (wasTried) await this.closeTwins(result.number);
    return { number: result.number, url: result.url };
  }

  /**
   * Gitea checks for an open pull request before it creates one, but two simultaneous requests can both pass that
   * check.
   */
  async closeTwins(number: number): Promise<void> {
    const { api } = this.#connection;
    const kept = await this.#pulls.get(number);
    const key = readMarker(kept.body).marker?.key;
    if (!key || kept.state !== 'open') return;
    for (const twin of await this.#pulls.from(kept.head, 'open')) {
      if (twin.number === number || readMarker(twin.body).marker?.key !== key) continue;
      // The hidden marker is removed, so that the pull request is not closed again if a person reopens it.
      const fields = { body: `Duplicate of #${number}`, state: 'not_planned' } as const;
      await writeRepeatable(this.#connection, {
        name: `twin/${twin.number}`,
        author: 'clean-up',
        send: (signal) => api.updateIssue(twin.number, fields, signal).then(() => true),
      });
    }
  }

  async unanswered({ number, commit }: PullRequest): Promise<Feedback[]> {
    const { api } = this.#connection;
    const comments = await api.commentsOn(number);
    const answered = new Set<string>();
    for (const comment of await this.#own(comments))
      for (const fingerprint of readMarker(comment.body).marker?.fingerprints ?? [])
        answered.add(fingerprint);

    const said = [
      ...(await this.#pulls.reviews(number)).map(reviewToFeedback),
      ...comments.filter(isByPerson).map(commentToFeedback),
    ];
    const checks = (await this.#pulls.failedChecks(commit)).map(({ name, details }) => ({
      fingerprint: digest('check', commit, name),
      text: [name, ...details].filter(Boolean).join('\n'),
    }));
    const isNew = ({ fingerprint, text }: Feedback): boolean => text !== '' && !answered.has(fingerprint);
    return [...(await this.#byWriters(said.filter(isNew))), ...checks.filter(isNew)];
  }

  async answer({ key, author }: Write, number: number, draft: Draft): Promise<void> {
    const { api, host } = this.#connection;
    const { first } = await compose(draft, 'comment', [], host);
    const body = withMarker(withFooter(first.text, draft.footer), { key, fingerprints: first.fingerprints });
    const find = async (): Promise<number | undefined> =>
      (await this.#madeBy(key, await api.commentsOn(number)))?.id;
    const send = async (signal: AbortSignal): Promise<number> =>
      (await api.createComment(number, body, signal)).id;
    await writeOnce(this.#connection, { name: `answer/${key}`, author, send, find }, await find());
  }

  async repliesTo({ key }: Write, issue: number, pattern: RegExp): Promise<Required<Feedback>[]> {
    const comments = await this.#connection.api.commentsOn(issue);
    const post = await this.#madeBy(key, comments);
    const later = post ? comments.slice(comments.indexOf(post) + 1) : [];
    return this.#byWriters(
      later.filter((comment) => isByPerson(comment) && pattern.test(comment.body)).map(commentToFeedback),
    );
  }

  async signedUrls(issue: number): Promise<string[]> {
    return (await this.#pulls.signedUrls?.(issue)) ?? [];
  }

  async #byWriters(all: Required<Feedback>[]): Promise<Required<Feedback>[]> {
    const kept = [];
    for (const feedback of all) if (await this.#connection.isWriter(feedback.author)) kept.push(feedback);
    return kept;
  }

  /**
   * Returns the comments that oncely wrote, from any machine. Those by people without write access do not count,
   * because anyone can copy a marker.
   */
  async #own(comments: Post[]): Promise<Post[]> {
    const { login } = await this.#connection.access();
    const own = [];
    for (const post of comments.filter((comment) => !isByPerson(comment)))
      if (post.author === login || (await this.#connection.isWriterOrApp(post.author))) own.push(post);
    return own;
  }

  async #madeBy(key: string, comments: Post[]): Promise<Post | undefined> {
    return (await this.#own(comments.filter(({ body }) => readMarker(body).marker?.key === key)))[0];
  }
}

/**
 * oncely posts as the token's user, who may also be a reviewer. So only the hidden marker distinguishes its comments.
 */
const isByPerson = ({ body }: Post): boolean => !readMarker(body).marker;

const commentToFeedback = ({ id, author, body }: Post): Required<Feedback> => ({
  fingerprint: digest('comment', id),
  author,
  text: body.trim(),
});

function reviewToFeedback({ id, author, verdict, body, comments }: Review): Required<Feedback> {
  const parts = [
    // The text of an approval is ignored. It asks for no change, and a new commit could cancel the approval.
    verdict === 'approves' ? '' : body.trim(),
    ...comments.map(
      ({ path, hunk, body }) =>
        `On ${path}, at\n${hunk.trimEnd().split('\n').slice(-HUNK_LINES).join('\n')}\n\n${body}`,
    ),
  ];
  return { fingerprint: digest('review', id), author, text: parts.filter(Boolean).join('\n\n') };
}
