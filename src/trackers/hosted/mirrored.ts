/** Answers questions about a hosted tracker from its local copy in the store, without any request. */
import type { Issue, IssueQuery } from '../../contracts/issue.ts';
import type { Snapshot, Standing } from '../../contracts/issue-state.ts';
import {
  findMirroredFingerprints,
  type IssueText,
  type MirroredIssue,
  readMirroredComments,
  readMirroredIssues,
  readMirroredMembers,
  readMirroredTexts,
} from '../../store/mirror-rows.ts';
import { byFingerprint, firstOfEach } from '../located.ts';
import { type Marker, readMarker } from '../text/marker.ts';
import type { Located } from '../tracker.ts';
import type { HostedIssue } from './api.ts';
import { inferCloseReason } from './close-reason.ts';
import type { Connection } from './connection.ts';
import { entriesFor } from './source-labels.ts';
import { attachComments } from './threads.ts';

/**
 * The fields of a stored issue that have no column of their own. `marker` is set only if the issue's author is trusted.
 */
export type Extras = Omit<HostedIssue, keyof MirroredIssue | 'updatedAt'> & { marker?: Marker };

type Row = Omit<MirroredIssue, 'body'> & { body?: string };

/**
 * Parses a stored row. A row that an earlier release wrote has no extras until the next refresh, so defaults are filled
 * in.
 */
function parseRow({ extras, ...row }: Row): HostedIssue & Extras {
  return { body: '', labels: [], assignees: [], milestone: null, assets: [], ...row, ...JSON.parse(extras) };
}

export const isWithdrawn = (row: Row): boolean => Boolean(parseRow(row).marker?.withdrawn);

function toStanding(issue: HostedIssue & Extras): Standing {
  const { number, url, title, state, marker } = issue;
  const { sets = [], left = [], edits = [], key, withdrawn } = marker ?? {};
  return {
    number,
    url,
    title,
    state,
    reason: inferCloseReason(issue),
    sets,
    left,
    revision: edits.at(-1) ?? key,
    withdrawn,
  };
}

/** The methods of `Tracker` that need no request. `HostedTracker` adds the others. */
export class MirroredTracker {
  readonly target: string;
  readonly connection: Connection;

  constructor(connection: Connection) {
    this.target = connection.target;
    this.connection = connection;
  }

  async locate(fingerprints: string[]): Promise<Map<string, Located>> {
    return firstOfEach(await this.locateAll(fingerprints));
  }

  texts(): Promise<IssueText[]> {
    return readMirroredTexts(this.connection.store, this.target);
  }

  async locateAll(fingerprints: string[]): Promise<Map<string, Located[]>> {
    // Accidental duplicates are left out, because they are about to be closed.
    const found = await findMirroredFingerprints(this.connection.store, this.target, fingerprints, {
      twins: false,
    });
    return byFingerprint(
      found.map(({ fingerprint, comment, url, issueUrl, ...row }) => [
        fingerprint,
        { ...toStanding(parseRow({ ...row, url: issueUrl })), commentUrl: comment ? url : undefined },
      ]),
    );
  }

  async members(set: string): Promise<Standing[]> {
    return (await readMirroredMembers(this.connection.store, this.target, set)).map(parseRow).map(toStanding);
  }

  async snapshot(number: number): Promise<Snapshot | undefined> {
    const [issue] = (await readMirroredIssues(this.connection.store, this.target, number)).map(parseRow);
    if (!issue) return undefined;
    const comments = await readMirroredComments(this.connection.store, this.target, number);
    const labels = issue.labels.map(({ name }) => name);
    return {
      ...toStanding(issue),
      body: issue.body,
      labels,
      sourceLabels: labels.filter((label) => entriesFor([label], issue.marker).length > 0),
      assignees: issue.assignees,
      milestone: issue.milestone?.name ?? null,
      comments: comments.map(({ url, body }) => ({ url, body: readMarker(body).text })),
      fingerprints: issue.marker?.fingerprints ?? [],
    };
  }

  async listKnown({ state, label }: IssueQuery): Promise<Issue[]> {
    const issues = (await readMirroredIssues(this.connection.store, this.target)).map(parseRow);
    return attachComments(
      issues.filter((issue) => !state || state === 'all' || issue.state === state),
      label,
      () => readMirroredComments(this.connection.store, this.target),
    );
  }
}
