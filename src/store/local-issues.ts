/** The rows of the local tracker. */

import type { Issue, StagedFile } from '../contracts/issue.ts';
import { inParts } from './in-parts.ts';
import type { Store } from './store.ts';

export interface LocalIssue
  extends Pick<
    Issue,
    'number' | 'title' | 'body' | 'state' | 'labels' | 'assignees' | 'milestone' | 'parent' | 'blockedBy'
  > {
  attachments: StagedFile[];
}

interface Row extends Pick<Issue, 'number' | 'title' | 'body' | 'state'> {
  extras: string;
}

export interface LocalComment {
  number: number;
  position: number;
  body: string;
}

export interface FoundFingerprint extends Pick<Issue, 'state'> {
  fingerprint: string;
  number: number;
  comment: number | null;
}

interface Tables {
  local_issues: Row;
  local_comments: LocalComment;
}

export async function nextIssueNumber(store: Store): Promise<number> {
  const { rows } = await store.query<{ last: number | null }>('select max(number) as last from local_issues');
  return (rows[0]?.last ?? 0) + 1;
}

export async function saveIssue(
  store: Store,
  { number, title, body, state, ...extras }: LocalIssue,
): Promise<void> {
  await store.query(
    `insert into local_issues (number, title, body, state, extras) values (?, ?, ?, ?, ?) on conflict (number)
     do update set title = excluded.title, body = excluded.body, state = excluded.state, extras = excluded.extras`,
    number,
    title,
    body,
    state,
    JSON.stringify(extras),
  );
}

/** One issue, or without a number all of them. */
export async function readIssues(store: Store, number?: number): Promise<LocalIssue[]> {
  const all = store.db<Tables>().selectFrom('local_issues').selectAll().orderBy('number');
  const rows = await (number === undefined ? all : all.where('number', '=', number)).execute();
  return rows.map(({ extras, ...row }) => ({ ...row, ...JSON.parse(extras) }));
}

export function readComments(store: Store, number?: number): Promise<LocalComment[]> {
  const all = store
    .db<Tables>()
    .selectFrom('local_comments')
    .selectAll()
    .orderBy('number')
    .orderBy('position');
  return (number === undefined ? all : all.where('number', '=', number)).execute();
}

export async function addComment(store: Store, number: number, body: string): Promise<number> {
  const text = `insert into local_comments (number, body, position)
    select ?, ?, coalesce(max(position), 0) + 1 from local_comments where number = ? returning position`;
  return (await store.query<LocalComment>(text, number, body, number)).rows[0]?.position ?? 0;
}

/** A fingerprint that is on another issue or comment moves here. */
export async function addFingerprints(
  store: Store,
  fingerprints: string[],
  number: number,
  comment: number | null,
): Promise<void> {
  for (const some of inParts([...new Set(fingerprints)])) {
    await store.query(
      `insert into local_marks (mark, number, comment) values ${some.map(() => '(?, ?, ?)').join()}
       on conflict (mark) do update set number = excluded.number, comment = excluded.comment`,
      ...some.flatMap((fingerprint) => [fingerprint, number, comment]),
    );
  }
}

export async function findFingerprints(store: Store, fingerprints: string[]): Promise<FoundFingerprint[]> {
  const found: FoundFingerprint[] = [];
  for (const some of inParts(fingerprints)) {
    const { rows } = await store.query<FoundFingerprint>(
      `select mark as fingerprint, number, comment, state from local_marks join local_issues using (number)
       where mark in (${some.map(() => '?').join()})`,
      ...some,
    );
    found.push(...rows);
  }
  return found;
}
