import { pathToFileURL } from 'node:url';
import { OncelyError } from '../../contracts/errors.ts';
import type { Issue, IssueQuery } from '../../contracts/issue.ts';
import {
  addComment,
  addFingerprints,
  findFingerprints,
  type LocalComment,
  type LocalIssue,
  nextIssueNumber,
  readComments,
  readIssues,
  saveIssue,
} from '../../store/local-issues.ts';
import { once } from '../../store/once.ts';
import { hold, LASTING_HOLDER, stagedPath } from '../../store/staged.ts';
import type { Store } from '../../store/store.ts';
import { withFooter, withStatus } from '../text/body.ts';
import type { Draft, IssueText, Link, Located, Tracker, Write, Written } from '../tracker.ts';
import { union } from '../union.ts';

const urlOf = (number: number): string => `oncely://local/issues/${number}`;
const commentUrlOf = (number: number, comment: number): string => `${urlOf(number)}#comment-${comment}`;

interface Change {
  issue: LocalIssue;
  comment?: number;
}

/** The tracker in the store. A write, its claim and its result are one transaction, so it is never in doubt. */
export class LocalTracker implements Tracker {
  readonly target = 'local';
  readonly remote = false;
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async check(): Promise<string[]> {
    return [];
  }

  async refresh(): Promise<void> {}

  async closeTwins(): Promise<string[]> {
    return [];
  }

  async expectedEnd(): Promise<undefined> {}

  async locate(fingerprints: string[]): Promise<Map<string, Located>> {
    const found = await findFingerprints(this.#store, fingerprints);
    return new Map(
      found.map(({ fingerprint, number, state, comment }) => [
        fingerprint,
        {
          number,
          state,
          url: urlOf(number),
          commentUrl: comment ? commentUrlOf(number, comment) : undefined,
        },
      ]),
    );
  }

  async texts(): Promise<IssueText[]> {
    return (await readIssues(this.#store)).map((issue) => ({ ...issue, url: urlOf(issue.number) }));
  }

  async list({ state = 'all', label }: IssueQuery): Promise<Issue[]> {
    const comments = new Map<number, LocalComment[]>();
    for (const comment of await readComments(this.#store)) {
      comments.set(comment.number, [...(comments.get(comment.number) ?? []), comment]);
    }
    const issues: Issue[] = [];
    for (const issue of await readIssues(this.#store)) {
      if (state !== 'all' && issue.state !== state) continue;
      if (label && !issue.labels.some((name) => name.toLowerCase() === label.toLowerCase())) continue;
      issues.push(await this.#present(issue, comments.get(issue.number) ?? []));
    }
    return issues;
  }

  async get(number: number): Promise<Issue> {
    return this.#present(await this.#read(number), await readComments(this.#store, number));
  }

  create(write: Write, draft: Draft): Promise<Written> {
    return this.#write(write, draft, async () => {
      const number = await nextIssueNumber(this.#store);
      const blank = { title: '', body: '', labels: [], assignees: [], milestone: null, attachments: [] };
      return { issue: rewritten({ ...blank, number, state: 'open' }, draft) };
    });
  }

  comment(write: Write, number: number, draft: Draft): Promise<Written> {
    return this.#write(write, draft, async () => ({
      issue: await this.#read(number),
      comment: await addComment(this.#store, number, withFooter(draft.text, draft.footer)),
    }));
  }

  edit(write: Write, number: number, draft: Draft): Promise<Written> {
    return this.#write(write, draft, async () => ({ issue: rewritten(await this.#read(number), draft) }));
  }

  setStatus(write: Write, number: number, draft: Draft): Promise<Written> {
    return this.#write(write, draft, async () => {
      const issue = await this.#read(number);
      return { issue: { ...issue, body: withStatus(issue.body, draft.text, draft.footer) } };
    });
  }

  close(write: Write, number: number): Promise<Written> {
    return this.#write(write, undefined, async () => ({
      issue: { ...(await this.#read(number)), state: 'closed' },
    }));
  }

  link(write: Write, number: number, link: Link, other: number): Promise<Written> {
    return this.#write(write, undefined, async () => {
      const issue = await this.#read(number);
      await this.#read(other);
      const change =
        link === 'parent' ? { parent: other } : { blockedBy: union(issue.blockedBy ?? [], [other]) };
      return { issue: { ...issue, ...change } };
    });
  }

  async #write(
    { key, author }: Write,
    draft: Draft | undefined,
    change: () => Promise<Change>,
  ): Promise<Written> {
    const store = this.#store;
    const send = async (): Promise<Omit<Written, 'author' | 'warnings' | 'refused'>> => {
      const { issue, comment } = await change();
      const { number } = issue;
      const { attachments = [], fingerprints = [] } = draft ?? {};
      const added = attachments
        .filter(
          (file) =>
            !issue.attachments.some(({ name, sha256 }) => name === file.name && sha256 === file.sha256),
        )
        .map(({ name, sha256, size }) => ({ name, sha256, size }));
      await saveIssue(store, { ...issue, attachments: [...issue.attachments, ...added] });
      await hold(store, `${LASTING_HOLDER}local/${number}`, added);
      await addFingerprints(
        store,
        [...fingerprints, ...attachments.map(({ fingerprint }) => fingerprint)],
        number,
        comment ?? null,
      );
      return { number, url: urlOf(number), commentUrl: comment ? commentUrlOf(number, comment) : undefined };
    };
    const done = await store.atomically(() =>
      once(store, { key: `local/${key}`, author, receiver: 'keyed', deadlineMs: 30_000, send }),
    );
    return { ...done.result, author: done.author, warnings: [], refused: [] };
  }

  async #read(number: number): Promise<LocalIssue> {
    const [issue] = await readIssues(this.#store, number);
    if (issue) return issue;
    throw new OncelyError(
      'not_found',
      `The local tracker has no issue ${number}. See them with: oncely issues`,
    );
  }

  async #present(issue: LocalIssue, comments: LocalComment[]): Promise<Issue> {
    const attachments: Issue['attachments'] = [];
    for (const file of issue.attachments) {
      attachments.push({ name: file.name, url: pathToFileURL(await stagedPath(this.#store, file)).href });
    }
    return {
      ...issue,
      url: urlOf(issue.number),
      attachments,
      comments: comments.map(({ body, position }) => ({ body, url: commentUrlOf(issue.number, position) })),
    };
  }
}

function rewritten(issue: LocalIssue, draft: Draft): LocalIssue {
  return {
    ...issue,
    title: draft.title,
    body: withFooter(draft.text, draft.footer),
    labels: union(issue.labels, draft.labels),
    assignees: union(issue.assignees, draft.assignees),
    milestone: draft.milestone ?? issue.milestone,
  };
}
