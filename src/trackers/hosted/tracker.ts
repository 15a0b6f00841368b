import { digest } from '../../contracts/digest.ts';
import { OncelyError } from '../../contracts/errors.ts';
import type { Issue, IssueQuery } from '../../contracts/issue.ts';
import type { Amendment, Snapshot, Standing } from '../../contracts/issue-state.ts';
import { readMirroredTexts } from '../../store/mirror-rows.ts';
import { firstOfEach } from '../located.ts';
import { successorOf } from '../successor.ts';
import { aboveFooter, FOOTER_START, withFooter, withStatus } from '../text/body.ts';
import { compose, FINGERPRINTS_IN_A_POST, fileLine, filesIn, fingerprintsOf } from '../text/compose.ts';
import type { HeldSecrets } from '../text/held-secrets.ts';
import { readMarker, withMarker } from '../text/marker.ts';
import type { Draft, IssueText, Link, Located, Tracker, Write, Written } from '../tracker.ts';
import { union } from '../union.ts';
import { amend } from './amend.ts';
import { Refusal } from './api.ts';
import { HostedBacklog } from './backlog.ts';
import type { Connection } from './connection.ts';
import { chooseFields, droppedFields } from './fields.ts';
import { Unreachable } from './http.ts';
import { Mirror } from './mirror.ts';
import { isWithdrawn, listMirrored, locateAll, membersOf, snapshotOf } from './mirrored.ts';
import { OtherWriter } from './other-writer.ts';
import { Posts } from './posts.ts';
import { NO_UPLOADS, type Receipt, receiptOf, writtenOf } from './receipt.ts';
import { markSourceLabels } from './source-labels.ts';
import { listThreads, readThread } from './threads.ts';
import { closeTwins } from './twins.ts';
import { type Uploaded, uploadAll } from './uploads.ts';
import { ANOTHER_HOME, writeOnce } from './write-once.ts';

/** One refusal may be a firewall's, about one text. This many in a row are about the token. */
const DENIALS_IN_A_ROW = 3;

/** Any hosted tracker. Each method is a series of once-only writes, so calling it again goes on where it stopped. */
export class HostedTracker implements Tracker {
  readonly target: string;
  readonly remote = true;
  readonly heldSecrets: HeldSecrets;
  readonly backlog: HostedBacklog;
  readonly connection: Connection;
  readonly #mirror: Mirror;
  readonly #posts: Posts;
  readonly #otherWriter: OtherWriter;
  /** Refusals to create an issue, since the last one that was created. */
  #denials: Refusal[] = [];

  constructor(connection: Connection) {
    this.target = connection.target;
    this.heldSecrets = connection.heldSecrets;
    this.connection = connection;
    this.#mirror = new Mirror(connection);
    this.#posts = new Posts(connection, this.#mirror);
    this.#otherWriter = new OtherWriter(connection, this.#mirror);
    this.backlog = new HostedBacklog(connection, this.#mirror, this.#posts);
  }

  async check(): Promise<string[]> {
    const { login, writable, obstacle } = await this.connection.askAccess().catch((error: unknown) => {
      if (!(error instanceof Unreachable)) throw error;
      throw new OncelyError('unreachable', `${error.message}. Check the address and your connection.`);
    });
    if (obstacle) throw new OncelyError('tracker_access', `${this.target} ${obstacle}`);
    if (writable) return [];
    // Its own markers would pass for an outsider's.
    if (!login)
      throw new OncelyError('tracker_access', `${this.target} needs a token that may read its user.`);
    return [
      `${login} has no write access to ${this.target}, so labels, assignees and milestones are left out.`,
    ];
  }

  refresh(maxAgeMs: number): Promise<string[]> {
    return this.#mirror.refresh(maxAgeMs);
  }

  readSkipped(number: number): Promise<boolean> {
    return this.#mirror.skipped.read(number);
  }

  async reload(number: number): Promise<void> {
    await this.#posts.fetch(number);
  }

  closeTwins(): Promise<string[]> {
    return closeTwins(this.connection, this.#mirror);
  }

  expectedEnd(writes: number): Promise<number | undefined> {
    return this.connection.rateLimiter.expectedEnd(writes);
  }

  async locate(fingerprints: string[]): Promise<Map<string, Located>> {
    return firstOfEach(await this.locateAll(fingerprints));
  }

  locateAll(fingerprints: string[]): Promise<Map<string, Located[]>> {
    return locateAll(this.connection, fingerprints);
  }

  texts(): Promise<IssueText[]> {
    return readMirroredTexts(this.connection.store, this.target);
  }

  members(set: string): Promise<Standing[]> {
    return membersOf(this.connection, set);
  }

  snapshot(number: number): Promise<Snapshot | undefined> {
    return snapshotOf(this.connection, number);
  }

  listKnown(query: IssueQuery): Promise<Issue[]> {
    return listMirrored(this.connection, query);
  }

  async list(query: IssueQuery): Promise<Issue[]> {
    await this.connection.access();
    return listThreads(this.connection.api, query);
  }

  async get(number: number): Promise<Issue> {
    const { api } = this.connection;
    const issue = await this.#posts.fetch(number);
    const comments = await api.commentsOn(number);
    await this.#mirror.saveComments(comments);
    return readThread(api, issue, comments);
  }

  async create(write: Write, draft: Draft): Promise<Written> {
    const connection = this.connection;
    const { api, store, service, host } = connection;
    const { key, author } = write;
    // Otherwise a token that may only read would spend hours of GitHub's rate limit on refusals.
    if (this.#denials.length >= DENIALS_IN_A_ROW) throw this.#denials.at(-1);
    if ((await this.#mirror.madeBy(key)).some(isWithdrawn))
      return this.create({ key: successorOf(key), author }, draft);
    await this.#otherWriter.letGoFirst(key);

    const filesFirst = Boolean(api.files);
    let uploaded = filesFirst ? await uploadAll(connection, 0, draft.attachments, author) : NO_UPLOADS;
    const { title, first, rest } = await compose(draft, 'issue', uploaded.shown, host);
    const owed = draft.attachments
      .map(({ fingerprint }) => fingerprint)
      .filter((fingerprint) => !first.fingerprints.includes(fingerprint));
    const mirrored = async (): Promise<Receipt | undefined> => {
      const made = (await this.#mirror.madeBy(key)).find(({ comment }) => !comment);
      return made && { number: made.number, url: made.url };
    };
    const there = await mirrored();
    const { labels, ...fields } = there ? { labels: [] } : await chooseFields(connection, draft, author);
    const body = withMarker(withFooter(first.text, draft.footer), {
      key,
      fingerprints: first.fingerprints,
      owed: owed.slice(0, FINGERPRINTS_IN_A_POST),
      ...draft.membership,
      sourceLabels: markSourceLabels(labels, draft.sourceLabels),
    });
    const send = async (signal: AbortSignal): Promise<Receipt> => {
      const issue = await api
        .createIssue({ title, body, ...fields }, labels, signal)
        .catch((error: unknown) => {
          if (error instanceof Refusal && error.code === 'tracker_access') this.#denials.push(error);
          throw error;
        });
      this.#denials = [];

      await store.atomically(async () => {
        await this.#otherWriter.noteGapBelow(issue.number);
        await this.#mirror.saveIssues([issue], true);
      });
      return receiptOf(issue, droppedFields(draft, issue, service.name));
    };
    const find = async (): Promise<Receipt | undefined> => {
      await this.#mirror.refreshIssues();
      const made = await mirrored();
      const issue = made && (await this.#mirror.fetch(made.number));
      return issue && receiptOf(issue, droppedFields(draft, issue, service.name));
    };
    const written = await writeOnce(connection, { name: `issue/${key}`, author, send, find }, there);
    const original = await this.#otherWriter.originalOf(key, written.result.number);
    const done = original ? { result: original, author: ANOTHER_HOME } : written;
    const { number } = done.result;

    if (!filesFirst) uploaded = await this.#attachRest(write, number, draft);
    await this.#posts.postOverflow(write, number, rest, draft.footer);
    return writtenOf(done, uploaded);
  }

  async comment(write: Write, number: number, draft: Draft): Promise<Written> {
    const issue = await this.#posts.fetch(number);
    const { key, fingerprints = [], owed = [] } = readMarker(issue.body).marker ?? {};
    const sameFinding =
      draft.fingerprints.every((fingerprint) => fingerprints.includes(fingerprint)) &&
      draft.attachments.every(
        ({ fingerprint }) => fingerprints.includes(fingerprint) || owed.includes(fingerprint),
      );
    // Its files were refused, or another run is still uploading them. A comment would only say it all again.
    if (
      key &&
      owed.length > 0 &&
      draft.attachments.length > 0 &&
      sameFinding &&
      (await this.#mirror.trusts(issue.author))
    ) {
      const uploaded = await this.#attachRest({ key, author: write.author }, number, draft);
      return writtenOf({ result: receiptOf(issue), author: ANOTHER_HOME }, uploaded);
    }
    const uploaded = await uploadAll(this.connection, number, draft.attachments, write.author);
    const { first, rest } = await compose(draft, 'comment', uploaded.shown, this.connection.host);
    const done = await this.#posts.post(write, issue, withFooter(first.text, draft.footer), {
      fingerprints: first.fingerprints,
    });
    await this.#posts.postOverflow(write, done.result.number, rest, draft.footer);
    return writtenOf(done, uploaded);
  }

  async edit(write: Write, number: number, draft: Draft): Promise<Written> {
    const connection = this.connection;
    const { service, host } = connection;
    const { author } = write;
    const before = await this.#posts.fetch(number);
    const uploaded = await uploadAll(connection, number, draft.attachments, author);
    const { title, first, rest } = await compose(draft, 'issue', uploaded.shown, host);
    const { labels, assignees, milestone } = await chooseFields(connection, draft, author);
    const added = labels.filter(({ id }) => !before.labels.some((label) => label.id === id));
    const events =
      added.length > 0 && draft.sourceLabels?.length ? await connection.api.backlog.timeline(number) : [];
    const marks = {
      fingerprints: first.fingerprints,
      sourceLabels: markSourceLabels(added, draft.sourceLabels, events),
    };

    const done = await this.#posts.rewrite(write, number, marks, draft.footer, (text, issue) => {
      const kept = filesIn(text).filter(({ url }) => !first.text.includes(url));
      const body = withFooter([first.text, ...kept.map(fileLine)].join('\n\n'), draft.footer);
      return {
        title,
        body,
        milestone,
        ...(assignees.length > 0 && { assignees: union(issue.assignees, assignees) }),
      };
    });
    const issue = await this.#posts.relabel(write, await this.#posts.fetch(number), labels);
    await this.#posts.postOverflow(write, number, rest, draft.footer);
    return writtenOf(
      { ...done, result: receiptOf(issue, droppedFields(draft, issue, service.name)) },
      uploaded,
    );
  }

  async setStatus(write: Write, number: number, draft: Draft): Promise<Written> {
    await this.#posts.fetch(number);
    const uploaded = await uploadAll(this.connection, number, draft.attachments, write.author);
    const { first, rest } = await compose(draft, 'status', uploaded.shown, this.connection.host);
    const done = await this.#posts.rewrite(write, number, first, draft.footer, (text) => ({
      body: withStatus(text, first.text, draft.footer),
    }));
    await this.#posts.postOverflow(write, number, rest, draft.footer);
    return writtenOf(done, uploaded);
  }

  async close({ key, author }: Write, number: number): Promise<Written> {
    const find = async (): Promise<Receipt | undefined> => {
      const issue = await this.#posts.fetch(number);
      return issue.state === 'closed' ? receiptOf(issue) : undefined;
    };
    const there = await find();
    // A close that found nothing to do is recorded too, so that a repeat leaves a reopened issue alone.
    const send = async (signal: AbortSignal): Promise<Receipt> =>
      there ?? receiptOf(await this.#posts.update(number, { state: 'completed' }, signal));
    return writtenOf(await writeOnce(this.connection, { name: `close/${key}`, author, send, find }));
  }

  amend(write: Write, number: number, amendment: Amendment): Promise<Written> {
    return amend(this.connection, this.#posts, write, number, amendment);
  }

  /** A comment's ID is key enough. */
  removeComment(_write: Write, number: number, url: string): Promise<void> {
    return this.#posts.removeComment(number, url);
  }

  async link(write: Write, number: number, link: Link, other: number): Promise<Written> {
    const { api } = this.connection;
    const [issue, otherIssue] = [await this.#posts.fetch(number), await this.#posts.fetch(other)];
    const receipt = receiptOf(issue);
    const saidInComment = (await this.#mirror.madeBy(write.key)).length > 0;
    const linked = saidInComment ? undefined : await api.linked(number, link);
    const warnings: string[] = [];
    if (linked) {
      const step = {
        name: `link/${write.key}`,
        author: write.author,
        send: (signal: AbortSignal) => api.link(issue, link, otherIssue, signal).then(() => receipt),
        find: async () => ((await api.linked(number, link))?.includes(other) ? receipt : undefined),
      };
      try {
        return writtenOf(
          await writeOnce(this.connection, step, linked.includes(other) ? receipt : undefined),
        );
      } catch (error) {
        if (!(error instanceof Refusal) || error.status === 401) throw error;
        if (await step.find()) return writtenOf({ result: receipt, author: write.author });
        warnings.push(`The link from issue ${number} to issue ${other} is only a comment. ${error.message}`);
      }
    }
    const text = `${link === 'parent' ? 'Part of' : 'Blocked by'} #${other}`;
    const { author } = await this.#posts.post(write, issue, withFooter(text, `${FOOTER_START}</sub>`), {
      [link]: other,
    });
    return writtenOf({ result: { ...receipt, warnings }, author });
  }

  /** Uploads what the issue that `key` made does not show yet, and adds it to the body. */
  async #attachRest({ key, author }: Write, number: number, draft: Draft): Promise<Uploaded> {
    const found = await this.#mirror.find(draft.attachments.map(({ fingerprint }) => fingerprint));
    const owed = draft.attachments.filter(
      ({ fingerprint }) => !found.some((at) => at.fingerprint === fingerprint && at.number === number),
    );
    if (owed.length === 0) return NO_UPLOADS;
    const uploaded = await uploadAll(this.connection, number, owed, author);
    const fingerprints = fingerprintsOf(uploaded.shown);
    const change = (text: string): { body: string } => {
      let body = text;
      for (const file of uploaded.shown) {
        const [refusal, line] = [fileLine({ name: file.name }), fileLine(file)];
        if (!body.includes(line))
          body = body.includes(refusal) ? body.replace(refusal, () => line) : aboveFooter(body, line);
      }
      return { body };
    };
    const told = async (): Promise<boolean> => {
      const { body } = await this.#posts.fetch(number);
      return change(body).body === body;
    };
    if (fingerprints.length > 0 || !(await told())) {
      await this.#posts.rewrite(
        { key: digest(key, 'files', fingerprints), author },
        number,
        { fingerprints },
        draft.footer,
        change,
      );
    }
    return uploaded;
  }
}
