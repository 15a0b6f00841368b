/** Answers questions about a hosted tracker from its local copy in the store, without any request. */
import type { Issue, IssueQuery } from '../../contracts/issue.ts';
import type { Snapshot, Standing } from '../../contracts/issue-state.ts';
import {
  findMirroredFingerprints,
  type MirroredIssue,
  readMirroredComments,
  readMirroredIssues,
  readMirroredMembers,
} from '../../store/mirror-rows.ts';
import { byFingerprint } from '../located.ts';
import { type Marker, readMarker } from '../text/marker.ts';
import type { Located } from '../tracker.ts';
import type { HostedIssue } from './api.ts';
import { reasonOf } from './close-reason.ts';
import type { Connection } from './connection.ts';
import { entriesFor } from './source-labels.ts';
import { threadsOf } from './threads.ts';

/**
 * The fields of a stored issue that have no column of their own. `marker` is set only if the issue's author is trusted.
 */
export type Extras = Omit<HostedIssue, keyof MirroredIssue | 'updatedAt'> & { marker?: Marker };

type Row = Omit<MirroredIssue, 'body'> & { body?: string };

/**
 * Parses a stored row. A row that an earlier release wrote has no extras until the next refresh, so defaults are filled
 * in.
 */
function issueOf({ extras, ...row }: Row): HostedIssue & Extras {
  return { body: '', labels: [], assignees: [], milestone: null, assets: [], ...row, ...JSON.parse(extras) };
}

export const isWithdrawn = (row: Row): boolean => Boolean(issueOf(row).marker?.withdrawn);

function standingOf(issue: HostedIssue & Extras): Standing {
  const { number, url, title, state, marker } = issue;
  const { sets = [], left = [], edits = [], key, withdrawn } = marker ?? {};
  return {
    number,
    url,
    title,
    state,
    reason: reasonOf(issue),
    sets,
    left,
    revision: edits.at(-1) ?? key,
    withdrawn,
  };
}

export async function locateAll(
  { store, target }: Connection,
  fingerprints: string[],
): Promise<Map<string, Located[]>> {
  // Accidental duplicates are left out, because they are about to be closed.
  const found = await findMirroredFingerprints(store, target, fingerprints, { twins: false });
  return byFingerprint(
    found.map(({ fingerprint, comment, url, issueUrl, ...row }) => [
      fingerprint,
      { ...standingOf(issueOf({ ...row, url: issueUrl })), commentUrl: comment ? url : undefined },
    ]),
  );
}

export async function membersOf({ store, target }: Connection, set: string): Promise<Standing[]> {
  return (await readMirroredMembers(store, target, set)).map(issueOf).map(standingOf);
}

export async function snapshotOf(
  { store, target }: Connection,
  number: number,
): Promise<Snapshot | undefined> {
  const [issue] = (await readMirroredIssues(store, target, number)).map(issueOf);
  if (!issue) return undefined;
  const comments = await readMirroredComments(store, target, number);
  const labels = issue.labels.map(({ name }) => name);
  return {
    ...standingOf(issue),
    body: issue.body,
    labels,
    sourceLabels: labels.filter((label) => entriesFor([label], issue.marker).length > 0),
    assignees: issue.assignees,
    milestone: issue.milestone?.name ?? null,
    comments: comments.map(({ url, body }) => ({ url, body: readMarker(body).text })),
    fingerprints: issue.marker?.fingerprints ?? [],
  };
}

export async function listMirrored(
  { store, target }: Connection,
  { state, label }: IssueQuery,
): Promise<Issue[]> {
  const issues = (await readMirroredIssues(store, target)).map(issueOf);
  return threadsOf(
    issues.filter((issue) => !state || state === 'all' || issue.state === state),
    label,
    () => readMirroredComments(store, target),
  );
}
