import { pathToFileURL } from 'node:url';
import { groupBy, union } from '../../contracts/collections.ts';
import { digest } from '../../contracts/digest.ts';
import { OncelyError } from '../../contracts/errors.ts';
import type { Issue, IssueQuery } from '../../contracts/issue.ts';
import type { Amendment, Snapshot, Standing } from '../../contracts/issue-state.ts';
import { type LocalComment, type LocalIssue, LocalIssues } from '../../store/local-issues.ts';
import { once } from '../../store/once.ts';
import { hold, LASTING_HOLDER, stagedPath } from '../../store/staged.ts';
import type { Store } from '../../store/store.ts';
import type { Backlog } from '../backlog.ts';
import { byFingerprint, firstOfEach } from '../located.ts';
import { withFooter, withStatus } from '../text/body.ts';
import type { IssueText, Located, Tracker } from '../tracker.ts';
import type { Draft, Link, Write, Written } from '../write.ts';
import { createLocalBacklog } from './backlog.ts';
import { amended, hasLabel, rewritten } from './issue.ts';
import { type Owner, ownerFinder, type Project } from './project.ts';

interface Change {
  issue: LocalIssue;
  comment?: number;
}

/**
 * The tracker that lives in oncely's store. A write and its ledger row share one transaction, so its outcome is always
 * known.
 */
export class LocalTracker implements Tracker {
  readonly target: string;
  readonly remote = false;
  readonly backlog: Backlog;
  readonly #store: Store;
  readonly #issues: LocalIssues;
  readonly #project: Project | undefined;
  readonly #findOwner: ((issue: LocalIssue) => Promise<Owner>) | undefined;

  /** New issues belong to `project`. If that is exclusive, no finding is matched with an issue of another project. */
  constructor(store: Store, target = 'local', project?: Project) {
    this.target = target;
    this.#project = project;
    this.#findOwner = project?.exclusive ? ownerFinder(project) : undefined;
    this.#issues = new LocalIssues(store, target);
    this.#store = store;
    this.backlog = createLocalBacklog(this.#issues, (number) => this.#urlOf(number));
  }

  async check(): Promise<string[]> {
    return [];
  }

  async refresh(): Promise<string[]> {
    return [];
  }

  async readSkipped(): Promise<boolean> {
    return false;
  }

  async reload(number: number): Promise<void> {
    await this.#read(number);
  }

  async closeTwins(): Promise<string[]> {
    return [];
  }

  async expectedEnd(): Promise<undefined> {}

  async locate(fingerprints: string[]): Promise<Map<string, Located>> {
    return firstOfEach(await this.locateAll(fingerprints));
  }

  async locateAll(fingerprints: string[]): Promise<Map<string, Located[]>> {
    const places: [string, Located][] = [];
    for (const { fingerprint, comment, issue } of await this.#issues.find(fingerprints)) {
      const standing = await this.#standingInProject(issue);
      const commentUrl = comment ? this.#urlOf(issue.number, comment) : undefined;
      if (standing) places.push([fingerprint, { ...standing, commentUrl }]);
    }
    // An issue that is known to belong to this project comes before one whose project is unknown.
    return byFingerprint(places.sort(([, a], [, b]) => Number(a.unclaimed ?? 0) - Number(b.unclaimed ?? 0)));
  }

  async texts(): Promise<IssueText[]> {
    const texts: IssueText[] = [];
    for (const issue of await this.#issues.read()) {
      const standing = await this.#standingInProject(issue);
      if (standing && !issue.withdrawn) texts.push({ ...standing, body: issue.body });
    }
    return texts;
  }

  async members(set: string): Promise<Standing[]> {
    const members: Standing[] = [];
    for (const issue of await this.#issues.read()) {
      const standing =
        (issue.sets?.includes(set) || issue.left?.includes(set)) && (await this.#standingInProject(issue));
      if (standing) members.push(standing);
    }
    return members;
  }

  async snapshot(number: number): Promise<Snapshot | undefined> {
    const [issue] = await this.#issues.read(number);
    if (!issue) return undefined;
    const { body, labels, sourceLabels, assignees, milestone } = issue;
    const standing = (await this.#standingInProject(issue)) ?? this.#toStanding(issue);
    return {
      ...{ ...standing, body, labels, sourceLabels, assignees, milestone },
      comments: this.#shown(await this.#issues.comments(number)),
      fingerprints: await this.#issues.readFingerprints(number),
    };
  }

  listKnown(query: IssueQuery): Promise<Issue[]> {
    return this.list(query);
  }

  async list({ state = 'all', label }: IssueQuery): Promise<Issue[]> {
    const comments = groupBy(await this.#issues.comments(), ({ number }) => number);
    const issues: Issue[] = [];
    for (const issue of await this.#issues.read()) {
      if (state !== 'all' && issue.state !== state) continue;
      if (label && !hasLabel(issue.labels, label)) continue;
      issues.push(await this.#present(issue, comments.get(issue.number) ?? []));
    }
    return issues;
  }

  async get(number: number): Promise<Issue> {
    return this.#present(await this.#read(number), await this.#issues.comments(number));
  }

  create(write: Write, draft: Draft): Promise<Written> {
    const project = this.#project?.names;
    // Two projects may each have an issue for the same finding, so the key includes the project.
    const key = this.#findOwner ? digest(write.key, project) : write.key;
    return this.#write({ ...write, key }, draft, async () => {
      const number = await this.#issues.nextNumber();
      const blank = { title: '', body: '', labels: [], assignees: [], milestone: null, attachments: [] };
      return { issue: rewritten({ ...blank, ...draft.membership, number, state: 'open', project }, draft) };
    });
  }

  comment(write: Write, number: number, draft: Draft): Promise<Written> {
    return this.#write(write, draft, async () => ({
      issue: await this.#read(number),
      comment: await this.#issues.addComment(number, withFooter(draft.text, draft.footer)),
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

  amend(write: Write, number: number, amendment: Amendment): Promise<Written> {
    return this.#write(write, undefined, async () => {
      const issue = amended(await this.#read(number), amendment);
      if (amendment.fingerprints) {
        await this.#issues.removeFingerprints({ number, comment: 0 });
        await this.#issues.addFingerprints({ number, comment: 0 }, amendment.fingerprints);
      }
      return { issue };
    });
  }

  async removeComment(write: Write, number: number, url: string): Promise<void> {
    await this.#write(write, undefined, async () => {
      await this.#issues.removeComment({ number, comment: Number(url.split('-').at(-1)) });
      return { issue: await this.#read(number) };
    });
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
      const { attachments = [], fingerprints = [], aliases = [] } = draft ?? {};
      const added = attachments
        .filter(
          (file) =>
            !issue.attachments.some(({ name, sha256 }) => name === file.name && sha256 === file.sha256),
        )
        .map(({ name, sha256, size }) => ({ name, sha256, size }));
      // If an issue's project is unknown, the first project that writes to it becomes its owner.
      const project = (await this.#findOwner?.(issue)) === 'unknown' ? this.#project?.names : issue.project;
      await this.#issues.save({ ...issue, project, attachments: [...issue.attachments, ...added] });
      await hold(store, `${LASTING_HOLDER}${this.target}/${number}`, added);
      await this.#issues.addFingerprints({ number, comment: comment ?? 0 }, [
        ...fingerprints,
        ...aliases,
        ...attachments.map(({ fingerprint }) => fingerprint),
      ]);
      return {
        number,
        url: this.#urlOf(number),
        commentUrl: comment ? this.#urlOf(number, comment) : undefined,
      };
    };
    const done = await store.atomically(() =>
      once(store, { key: `${this.target}/${key}`, author, receiver: 'keyed', deadlineMs: 30_000, send }),
    );
    return { ...done.result, author: done.author, warnings: [], refused: [] };
  }

  async #read(number: number): Promise<LocalIssue> {
    const [issue] = await this.#issues.read(number);
    if (issue) return issue;
    throw new OncelyError(
      'not_found',
      `The local tracker has no issue ${number}. See them with: oncely issues --to ${this.target}`,
    );
  }

  async #present(issue: LocalIssue, comments: LocalComment[]): Promise<Issue> {
    const attachments: Issue['attachments'] = [];
    for (const file of issue.attachments) {
      attachments.push({ ...file, url: pathToFileURL(await stagedPath(this.#store, file)).href });
    }
    const { number, title, body, state, labels, assignees, milestone, parent, blockedBy } = issue;
    const { url, reason } = this.#toStanding(issue);
    return {
      ...{ number, title, body, state, labels, assignees, milestone, url, attachments },
      ...{ ...(reason && { reason }), ...(parent && { parent }), ...(blockedBy && { blockedBy }) },
      comments: this.#shown(comments),
    };
  }

  /** Returns the issue's state, or undefined if it belongs to another project. */
  async #standingInProject(issue: LocalIssue): Promise<Standing | undefined> {
    const owner = await this.#findOwner?.(issue);
    if (owner === 'another project') return undefined;
    return { ...this.#toStanding(issue), ...(owner === 'unknown' && { unclaimed: true }) };
  }

  #shown(comments: LocalComment[]): Issue['comments'] {
    return comments.map(({ number, position, body }) => ({ body, url: this.#urlOf(number, position) }));
  }

  #toStanding({
    number,
    title,
    state,
    reason = 'completed',
    sets = [],
    left = [],
    withdrawn,
  }: LocalIssue): Standing {
    return {
      number,
      url: this.#urlOf(number),
      title,
      state,
      reason: state === 'open' ? undefined : reason,
      sets,
      left,
      withdrawn,
    };
  }

  #urlOf(number: number, comment?: number): string {
    return `oncely://${this.target.replace(':', '/')}/issues/${number}${comment ? `#comment-${comment}` : ''}`;
  }
}
