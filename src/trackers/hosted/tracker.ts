import { digest } from '../../contracts/digest.ts';
import { OncelyError } from '../../contracts/errors.ts';
import type { Issue, IssueQuery } from '../../contracts/issue.ts';
import { readMirroredIssues } from '../../store/mirror-rows.ts';
import type { Done } from '../../store/once.ts';
import { aboveFooter, FOOTER_START, withFooter, withStatus } from '../text/body.ts';
import {
  compose,
  FINGERPRINTS_IN_A_POST,
  fileLine,
  filesIn,
  fingerprintsOf,
  type Part,
} from '../text/compose.ts';
import { type Marker, readMarker, withMarker } from '../text/marker.ts';
import type { Draft, IssueText, Link, Located, Tracker, Write, Written } from '../tracker.ts';
import { union } from '../union.ts';
import { type Fields, type HostedIssue, Refusal } from './api.ts';
import type { Connection } from './connection.ts';
import { chooseFields, droppedFields } from './fields.ts';
import { Unreachable } from './http.ts';
import { Mirror } from './mirror.ts';
import { OtherWriter } from './other-writer.ts';
import { HostedPullRequests } from './pull-requests.ts';
import { listThreads, readThread } from './threads.ts';
import { closeTwins } from './twins.ts';
import { type Uploaded, uploadAll } from './uploads.ts';
import { ANOTHER_HOME, TWINS_POSSIBLE, writeOnce } from './write-once.ts';

/** What the ledger keeps of a write. */
type Receipt = Pick<Written, 'number' | 'url' | 'commentUrl'> & { warnings?: string[] };

/** A marker remembers this many edits: more than can come between one of them and the look for it. */
const EDITS_KEPT = 20;
/** One refusal may be a firewall's, about one text. This many in a row are about the token. */
const DENIALS_IN_A_ROW = 3;
const NO_UPLOADS: Uploaded = { shown: [], refused: [], warnings: [] };

/** Any hosted tracker. Each method is a series of once-only writes, so calling it again goes on where it stopped. */
export class HostedTracker implements Tracker {
  readonly target: string;
  readonly remote = true;
  readonly pullRequests: HostedPullRequests;
  readonly #connection: Connection;
  readonly #mirror: Mirror;
  readonly #otherWriter: OtherWriter;
  /** Refusals to create an issue, since the last one that was created. */
  #denials: Refusal[] = [];

  constructor(connection: Connection) {
    this.target = connection.target;
    this.#connection = connection;
    this.#mirror = new Mirror(connection);
    this.#otherWriter = new OtherWriter(connection, this.#mirror);
    this.pullRequests = new HostedPullRequests(connection);
  }

  async check(): Promise<string[]> {
    const { login, writable, obstacle } = await this.#connection.askAccess().catch((error: unknown) => {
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

  refresh(maxAgeMs: number): Promise<void> {
    return this.#mirror.refresh(maxAgeMs);
  }

  closeTwins(): Promise<string[]> {
    return closeTwins(this.#connection, this.#mirror);
  }

  expectedEnd(writes: number): Promise<number | undefined> {
    return this.#connection.rateLimiter.expectedEnd(writes);
  }

  async locate(fingerprints: string[]): Promise<Map<string, Located>> {
    const located = new Map<string, Located>();
    for (const { fingerprint, number, state, comment, url, issueUrl } of await this.#mirror.find(
      fingerprints,
    )) {
      const older = located.get(fingerprint);
      if (older && (older.state === 'open' || state === 'closed')) continue;
      located.set(fingerprint, { number, state, url: issueUrl, commentUrl: comment ? url : undefined });
    }
    return located;
  }

  texts(): Promise<IssueText[]> {
    return readMirroredIssues(this.#connection.store, this.target);
  }

  async list(query: IssueQuery): Promise<Issue[]> {
    await this.#connection.access();
    return listThreads(this.#connection.api, query);
  }

  async get(number: number): Promise<Issue> {
    return readThread(this.#connection.api, await this.#fetch(number));
  }

  async create(write: Write, draft: Draft): Promise<Written> {
    const connection = this.#connection;
    const { api, store, service, host } = connection;
    const { key, author } = write;
    // Otherwise a token that may only read would spend hours of GitHub's rate limit on refusals.
    if (this.#denials.length >= DENIALS_IN_A_ROW) throw this.#denials.at(-1);
    await this.#otherWriter.letGoFirst(key);

    const filesFirst = Boolean(api.files);
    let uploaded = filesFirst ? await uploadAll(connection, 0, draft.attachments, author) : NO_UPLOADS;
    const { title, first, rest } = await compose(draft, 'issue', uploaded.shown, host);
    const owed = draft.attachments
      .map(({ fingerprint }) => fingerprint)
      .filter((fingerprint) => !first.fingerprints.includes(fingerprint));
    const marker = { key, fingerprints: first.fingerprints, owed: owed.slice(0, FINGERPRINTS_IN_A_POST) };
    const body = withMarker(withFooter(first.text, draft.footer), marker);

    const mirrored = async (): Promise<Receipt | undefined> => {
      const made = (await this.#mirror.madeBy(key)).find(({ comment }) => !comment);
      return made && { number: made.number, url: made.url };
    };
    const there = await mirrored();
    const { labels, ...fields } = there ? { labels: [] } : await chooseFields(connection, draft, author);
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
    await this.#postOverflow(write, number, rest, draft.footer);
    return writtenOf(done, uploaded);
  }

  async comment(write: Write, number: number, draft: Draft): Promise<Written> {
    const issue = await this.#fetch(number);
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
    const uploaded = await uploadAll(this.#connection, number, draft.attachments, write.author);
    const { first, rest } = await compose(draft, 'comment', uploaded.shown, this.#connection.host);
    const done = await this.#post(write, issue, withFooter(first.text, draft.footer), {
      fingerprints: first.fingerprints,
    });
    await this.#postOverflow(write, done.result.number, rest, draft.footer);
    return writtenOf(done, uploaded);
  }

  async edit(write: Write, number: number, draft: Draft): Promise<Written> {
    const connection = this.#connection;
    const { api, service, host } = connection;
    const { key, author } = write;
    await this.#fetch(number);
    const uploaded = await uploadAll(connection, number, draft.attachments, author);
    const { title, first, rest } = await compose(draft, 'issue', uploaded.shown, host);
    const { labels, assignees, milestone } = await chooseFields(connection, draft, author);

    const done = await this.#rewrite(write, number, first.fingerprints, draft.footer, (text, issue) => {
      const kept = filesIn(text).filter(({ url }) => !first.text.includes(url));
      const body = withFooter([first.text, ...kept.map(fileLine)].join('\n\n'), draft.footer);
      return {
        title,
        body,
        milestone,
        ...(assignees.length > 0 && { assignees: union(issue.assignees, assignees) }),
      };
    });
    const lacksLabels = (issue: HostedIssue): boolean =>
      labels.some(({ id }) => !issue.labels.some((label) => label.id === id));
    let issue = await this.#fetch(number);
    if (lacksLabels(issue)) {
      const { result } = await writeOnce(connection, {
        name: `labels/${key}`,
        author,
        send: (signal) => api.addLabels(number, labels, signal),
        find: () => this.#fetch(number).then((now) => (lacksLabels(now) ? undefined : now.labels)),
      });
      issue = { ...issue, labels: result };
    }
    await this.#postOverflow(write, number, rest, draft.footer);
    return writtenOf(
      { ...done, result: receiptOf(issue, droppedFields(draft, issue, service.name)) },
      uploaded,
    );
  }

  async setStatus(write: Write, number: number, draft: Draft): Promise<Written> {
    await this.#fetch(number);
    const uploaded = await uploadAll(this.#connection, number, draft.attachments, write.author);
    const { first, rest } = await compose(draft, 'status', uploaded.shown, this.#connection.host);
    const done = await this.#rewrite(write, number, first.fingerprints, draft.footer, (text) => ({
      body: withStatus(text, first.text, draft.footer),
    }));
    await this.#postOverflow(write, number, rest, draft.footer);
    return writtenOf(done, uploaded);
  }

  async close({ key, author }: Write, number: number): Promise<Written> {
    const find = async (): Promise<Receipt | undefined> => {
      const issue = await this.#fetch(number);
      return issue.state === 'closed' ? receiptOf(issue) : undefined;
    };
    const there = await find();
    // A close that found nothing to do is recorded too, so that a repeat leaves a reopened issue alone.
    const send = async (signal: AbortSignal): Promise<Receipt> =>
      there ?? this.#update(number, { close: 'done' }, signal);
    return writtenOf(await writeOnce(this.#connection, { name: `close/${key}`, author, send, find }));
  }

  async link(write: Write, number: number, link: Link, other: number): Promise<Written> {
    const { api } = this.#connection;
    const [issue, otherIssue] = [await this.#fetch(number), await this.#fetch(other)];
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
          await writeOnce(this.#connection, step, linked.includes(other) ? receipt : undefined),
        );
      } catch (error) {
        if (!(error instanceof Refusal) || error.status === 401) throw error;
        if (await step.find()) return writtenOf({ result: receipt, author: write.author });
        warnings.push(`The link from issue ${number} to issue ${other} is only a comment. ${error.message}`);
      }
    }
    const text = `${link === 'parent' ? 'Part of' : 'Blocked by'} #${other}`;
    const { author } = await this.#post(write, issue, withFooter(text, `${FOOTER_START}</sub>`), {
      [link]: other,
    });
    return writtenOf({ result: { ...receipt, warnings }, author });
  }

  async #post(
    { key, author }: Write,
    { number, url }: HostedIssue,
    text: string,
    marker: Partial<Marker>,
  ): Promise<Done<Receipt>> {
    const { api, notes } = this.#connection;
    const mirrored = async (): Promise<Receipt | undefined> => {
      const made = (await this.#mirror.madeBy(key)).find(({ comment }) => comment);
      return made && { number: made.number, url: made.issueUrl, commentUrl: made.url };
    };
    const send = async (signal: AbortSignal): Promise<Receipt> => {
      const comment = await api.createComment(number, withMarker(text, { key, ...marker }), signal);
      await notes.write(TWINS_POSSIBLE, Date.now());
      await this.#mirror.saveComments([comment], true);
      return { number, url, commentUrl: comment.url };
    };
    const find = async (): Promise<Receipt | undefined> => {
      await this.#mirror.saveComments(await api.commentsOn(number));
      return mirrored();
    };
    return writeOnce(this.#connection, { name: `comment/${key}`, author, send, find }, await mirrored());
  }

  /** Uploads what the issue that `key` made does not show yet, and adds it to the body. */
  async #attachRest({ key, author }: Write, number: number, draft: Draft): Promise<Uploaded> {
    const found = await this.#mirror.find(draft.attachments.map(({ fingerprint }) => fingerprint));
    const owed = draft.attachments.filter(
      ({ fingerprint }) => !found.some((at) => at.fingerprint === fingerprint && at.number === number),
    );
    if (owed.length === 0) return NO_UPLOADS;
    const uploaded = await uploadAll(this.#connection, number, owed, author);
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
      const { body } = await this.#fetch(number);
      return change(body).body === body;
    };
    if (fingerprints.length > 0 || !(await told())) {
      await this.#rewrite(
        { key: digest(key, 'files', fingerprints), author },
        number,
        fingerprints,
        draft.footer,
        change,
      );
    }
    return uploaded;
  }

  /** Posts what did not fit. */
  async #postOverflow({ key, author }: Write, number: number, parts: Part[], footer: string): Promise<void> {
    if (parts.length === 0) return;
    const issue = await this.#fetch(number);
    for (const [index, { text, fingerprints }] of parts.entries()) {
      await this.#post({ key: digest(key, 'part', index), author }, issue, withFooter(text, footer), {
        fingerprints,
      });
    }
  }

  /** Changes a body. `change` gets it without its marker, which is put back with this write in it. */
  async #rewrite(
    { key, author }: Write,
    number: number,
    fingerprints: string[],
    footer: string,
    change: (text: string, issue: HostedIssue) => Fields & { body: string },
  ): Promise<Done<Receipt>> {
    const edited = (issue: HostedIssue): Receipt | undefined =>
      readMarker(issue.body).marker?.edits.includes(key) ? receiptOf(issue) : undefined;
    const issue = await this.#fetch(number);
    const { text, marker = { edits: [], fingerprints: [], owed: [] } } = readMarker(issue.body);
    const merged = union(marker.fingerprints, fingerprints);
    // In an outsider's issue fingerprints would not count, and a marker must not outgrow its body.
    const fit = merged.length <= 2 * FINGERPRINTS_IN_A_POST && (await this.#mirror.trusts(issue.author));

    const send = (signal: AbortSignal): Promise<Receipt> => {
      const fields = change(text, issue);
      const edits = [...marker.edits, key].slice(-EDITS_KEPT);
      const body = withMarker(fields.body, {
        ...marker,
        edits,
        fingerprints: fit ? merged : marker.fingerprints,
      });
      return this.#update(number, { ...fields, body }, signal);
    };
    const find = async (): Promise<Receipt | undefined> => edited(await this.#fetch(number));
    const done = await writeOnce(
      this.#connection,
      { name: `edit/${key}`, author, send, find },
      edited(issue),
    );
    if (!fit && fingerprints.length > 0) {
      const note = withFooter('Updated the description.', footer);
      await this.#post({ key: digest(key, 'marks'), author }, issue, note, { fingerprints });
    }
    return done;
  }

  async #update(number: number, fields: Fields, signal: AbortSignal): Promise<Receipt> {
    const issue = await this.#connection.api.updateIssue(number, fields, signal);
    // The write is done, so no error from here on may pass for proof that it is not.
    await this.#mirror.saveIssues([issue]).catch((cause: unknown) => {
      throw new Error('the reply could not be recorded', { cause });
    });
    return receiptOf(issue);
  }

  async #fetch(number: number): Promise<HostedIssue> {
    await this.#connection.access();
    const issue = await this.#mirror.fetch(number);
    if (issue) return issue;
    const advice = `See them with: oncely issues --to ${this.target}`;
    throw new OncelyError('not_found', `${this.target} has no issue ${number}. ${advice}`);
  }
}

function receiptOf({ number, url }: HostedIssue, warnings: string[] = []): Receipt {
  return { number, url, warnings };
}

function writtenOf({ result, author }: Done<Receipt>, { warnings, refused }: Uploaded = NO_UPLOADS): Written {
  return { ...result, author, warnings: [...(result.warnings ?? []), ...warnings], refused: [...refused] };
}
