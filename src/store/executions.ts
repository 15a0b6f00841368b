/** What outlives a workflow: the request that started it, and the state that it last reported. */

import { randomBytes } from 'node:crypto';
import {
  type RawBuilder,
  type SelectQueryBuilder,
  sql,
  type UpdateQueryBuilder,
  type UpdateResult,
} from 'kysely';
import { digest } from '../contracts/digest.ts';
import { OncelyError } from '../contracts/errors.ts';
import {
  checkId,
  ENDED_STATES,
  type Execution,
  type Kind,
  LIVE_STATES,
  type State,
  type Status,
} from '../contracts/execution.ts';
import { oneLine, shorten } from '../contracts/text.ts';
import { WORKFLOW_VERSIONS } from '../contracts/workflow-versions.ts';
import { inParts } from './in-parts.ts';
import type { Store } from './store.ts';

export interface Row {
  id: string;
  kind: Kind;
  part_of: string | null;
  round: number;
  started: number;
  state: State;
  summary: string;
  progress: string;
  error: string | null;
  details: string;
  /** The request's digest. */
  fingerprint: string;
  input: string;
  request: string;
  created_at: number;
  updated_at: number;
  /** The run that has the execution, and the length of its history when it last reported. */
  reported_run: string | null;
  reported_event: number | null;
  /** A digest of the agent session that it is for, by which the hook finds a session's reminders. */
  session: string | null;
  /** 1 once `oncely prune` has deleted its files. */
  pruned: number;
  /** 1 from `oncely dismiss` until its next status. */
  dismissed: number;
  /** The version in `WORKFLOW_VERSIONS` that its workflow was started with. */
  workflow_version: number;
}

interface Tables {
  executions: Row;
}

export interface NewExecution<Request = unknown> {
  id: string;
  kind: Kind;
  summary: string;
  /** A digest of what was asked for, which tells a repeat from another request under the same ID. */
  requestDigest: string;
  /** The workflow's argument. It enters the history. */
  input: unknown;
  /** What only activities may read: programs, paths, hosts, and anything large. */
  request: Request;
  partOf?: string;
  session?: string | null;
  /** Default: running. */
  status?: Status;
}

export interface StoredExecution<Request = unknown, Details = object> {
  execution: Execution;
  details: Details;
  requestDigest: string;
  input: unknown;
  request: Request;
  /** How often `oncely retry` reopened it. */
  round: number;
  /** False between storing it and Temporal's confirmation that its workflow began. */
  started: boolean;
}

const LISTED = [
  'id',
  'kind',
  'part_of',
  'state',
  'summary',
  'progress',
  'error',
  'dismissed',
  'created_at',
  'updated_at',
] as const;
const SUMMARY_LENGTH = 120;
/** No history is this long, so the run that reported last has no more to say. */
export const PAST_EVERY_EVENT = 2 ** 31 - 1;

/** A failure stops needing a person after a day, and a step's failure is its work's business. */
const rankAt = (now: number): RawBuilder<number> => sql`case
  when dismissed = 1 then 5
  when state = 'waiting' then 0
  when state = 'unconfirmed' then 1
  when state = 'failed' and (part_of is null or kind = 'reminder') and updated_at > ${now - 24 * 3600_000} then 2
  when state = 'running' then 3
  when state = 'scheduled' then 4
  else 5 end`;

/** The UTC time to the millisecond, then 64 random bits. */
export function newId(): string {
  return `${new Date().toISOString().replace(/[-:.]/g, '')}-${randomBytes(8).toString('hex')}`;
}

/** The caller's ID, checked, or else a new one. */
export function idFor(given: string | undefined): string {
  return given === undefined ? newId() : checkId(given);
}

/** Returns false if the ID already belongs to the same request, and throws if it belongs to another. */
export async function addExecution(store: Store, execution: NewExecution): Promise<boolean> {
  const { id, kind, requestDigest, status } = execution;
  const now = Date.now();
  const added = await store
    .db<Tables>()
    .insertInto('executions')
    .values({
      id,
      kind,
      fingerprint: requestDigest,
      part_of: execution.partOf ?? null,
      session: execution.session ? digest(execution.session) : null,
      pruned: 0,
      dismissed: 0,
      round: 0,
      workflow_version: WORKFLOW_VERSIONS[kind] ?? 0,
      started: 0,
      state: status?.state ?? 'running',
      summary: shorten(oneLine(execution.summary), SUMMARY_LENGTH),
      progress: status?.progress ?? 'starting',
      details: JSON.stringify(status?.details ?? {}),
      input: JSON.stringify(execution.input),
      request: JSON.stringify(execution.request),
      created_at: now,
      updated_at: now,
    })
    .onConflict((conflict) => conflict.doNothing())
    .returning('id')
    .execute();
  if (added.length > 0) return true;
  const first = await readExecution(store, id);
  if (first.requestDigest === requestDigest && first.execution.kind === kind) return false;
  throw new OncelyError(
    'id_conflict',
    `The ID ${id} belongs to another request (${first.execution.summary}). Choose another ID, or leave it out.`,
  );
}

export async function findExecution<Request = unknown, Details = object>(
  store: Store,
  id: string,
): Promise<StoredExecution<Request, Details> | undefined> {
  const [row] = (await store.query<Row>('select * from executions where id = ?', id)).rows;
  return (
    row && {
      execution: executionOf(row),
      details: JSON.parse(row.details),
      requestDigest: row.fingerprint,
      input: JSON.parse(row.input),
      request: JSON.parse(row.request),
      round: row.round,
      started: row.started === 1,
    }
  );
}

export async function readExecution<Request = unknown, Details = object>(
  store: Store,
  id: string,
): Promise<StoredExecution<Request, Details>> {
  const stored = await findExecution<Request, Details>(store, id);
  if (stored) return stored;
  throw new OncelyError('not_found', `No execution has the ID ${id}. See them with: oncely list`);
}

export interface ExecutionFilter {
  id?: string;
  kind?: Kind;
  state?: State;
  /** Only those that have a workflow which has not ended. */
  live?: boolean;
  /** Only those that changed at or after this time. */
  since?: number;
  /** False leaves out what belongs to a work, apart from a reminder that did not arrive. */
  parts?: boolean;
  limit?: number;
}

/** What needs a person comes first, then what is under way; within each, the newest. Reads no request. */
export async function listExecutions(store: Store, filter: ExecutionFilter): Promise<Execution[]> {
  let query = matching(store, filter).select(LISTED);
  if (filter.limit) query = query.limit(filter.limit);
  const rows = await query.orderBy(rankAt(Date.now())).orderBy('created_at', 'desc').execute();
  return rows.map(executionOf);
}

/** Each group's ranks, from and to. */
const GROUPS = { needsYou: [0, 2], running: [3, 3], scheduled: [4, 4], ended: [5, 5] } as const;
export type GroupName = keyof typeof GROUPS;

/** The limit is for each group. What has ended goes by when it did. */
export async function listGroups(
  store: Store,
  filter: ExecutionFilter & { limit: number },
): Promise<Record<GroupName, { count: number; executions: Execution[] }>> {
  const rank = rankAt(Date.now());
  const groups = Object.entries(GROUPS).map(async ([name, [from, to]]) => {
    const group = matching(store, filter).where(sql<boolean>`${rank} between ${from} and ${to}`);
    const newest = name === 'ended' ? 'updated_at' : 'created_at';
    const rows = await group
      .select(LISTED)
      .orderBy(rank)
      .orderBy(newest, 'desc')
      .limit(filter.limit)
      .execute();
    const [all] =
      rows.length < filter.limit ? [] : await group.select(({ fn }) => fn.countAll().as('count')).execute();
    return [name, { count: Number(all?.count ?? rows.length), executions: rows.map(executionOf) }];
  });
  return Object.fromEntries(await Promise.all(groups));
}

function matching(store: Store, filter: ExecutionFilter): SelectQueryBuilder<Tables, 'executions', object> {
  let query = store.db<Tables>().selectFrom('executions');
  for (const column of ['id', 'kind', 'state'] as const) {
    const wanted = filter[column];
    if (wanted !== undefined) query = query.where(column, '=', wanted);
  }
  if (filter.live) query = query.where('state', 'in', LIVE_STATES).where('kind', '!=', 'effect');
  if (filter.since !== undefined) query = query.where('updated_at', '>=', filter.since);
  if (filter.parts === false)
    query = query.where(
      sql<boolean>`(part_of is null or (kind = 'reminder' and state in ('failed', 'unconfirmed')))`,
    );
  return query;
}

/** Lists the executions of one kind that have not ended. */
export function listLive(
  store: Store,
  kind: Kind,
): Promise<Pick<Row, 'id' | 'started' | 'part_of' | 'workflow_version'>[]> {
  return store
    .db<Tables>()
    .selectFrom('executions')
    .select(['id', 'started', 'part_of', 'workflow_version'])
    .where('state', 'in', LIVE_STATES)
    .where('kind', '=', kind)
    .execute();
}

/** Cheap enough to ask twice a second. IDs that no execution has are left out. */
export async function readStates(
  store: Store,
  ids: string[],
): Promise<Map<string, Pick<Row, 'state' | 'updated_at'>>> {
  const states = new Map<string, Pick<Row, 'state' | 'updated_at'>>();
  for (const some of inParts(ids)) {
    const text = `select id, state, updated_at from executions where id in (${some.map(() => '?').join()})`;
    for (const row of (await store.query<Row>(text, ...some)).rows) states.set(row.id, row);
  }
  return states;
}

/** What ended before this time and was not pruned yet. A work that is under way may still read its steps' output. */
export async function listPrunable(store: Store, before: number): Promise<string[]> {
  const ids = store.db<Tables>().selectFrom('executions').select('id');
  const rows = await ids
    .where('pruned', '=', 0)
    .where('updated_at', '<=', before)
    .where('state', 'in', ENDED_STATES)
    .where(sql`coalesce(part_of, '')`, 'not in', ids.where('state', 'in', LIVE_STATES))
    .execute();
  return rows.map(({ id }) => id);
}

export async function markPruned(store: Store, id: string, round: number): Promise<void> {
  await store.query('update executions set pruned = 1 where id = ? and round = ?', id, round);
}

/** Cheap enough to ask before every write. */
export async function isRunningExecution(store: Store, id: string): Promise<boolean> {
  return (
    (await store.query("select 1 from executions where id = ? and state = 'running'", id)).rows.length > 0
  );
}

/** For activities. It never touches an execution that has moved on. */
export async function saveProgress(store: Store, id: string, progress: string): Promise<void> {
  await updateOf(store, id, { progress: oneLine(progress) })
    .where('state', '=', 'running')
    .execute();
}

export async function saveDetails(store: Store, id: string, details: object): Promise<void> {
  await updateOf(store, id, { details: JSON.stringify(details) }).execute();
}

/** For what changes after a request was stored: a question that a person corrects, or the branch of a work. */
export async function amendRequest(
  store: Store,
  id: string,
  request: object,
  progress?: string,
): Promise<void> {
  await store.query(
    'update executions set request = ?, progress = coalesce(?, progress) where id = ?',
    JSON.stringify(request),
    progress ?? null,
    id,
  );
}

/** A caller that was held up until after a retry says nothing about the retry's workflow. */
export async function markStarted(store: Store, id: string, round: number): Promise<void> {
  await updateOf(store, id, { started: 1 }).where('started', '=', 0).where('round', '=', round).execute();
}

/** Returns false unless it has failed or is unconfirmed. */
export async function dismissExecution(store: Store, id: string): Promise<boolean> {
  const text = "update executions set dismissed = 1 where id = ? and state in ('failed', 'unconfirmed')";
  return (await store.query(text, id)).changed;
}

/** Makes an ended execution ready for another run of its workflow. */
export async function reopenExecution(store: Store, { execution, round }: StoredExecution): Promise<void> {
  await updateOf(store, execution.id, {
    round: round + 1,
    workflow_version: WORKFLOW_VERSIONS[execution.kind] ?? 0,
    started: 0,
    pruned: 0,
    dismissed: 0,
    state: 'running',
    progress: 'starting again',
    error: null,
    reported_event: PAST_EVERY_EVENT,
  }).execute();
}

export function updateOf(
  store: Store,
  id: string,
  change: Partial<Row>,
): UpdateQueryBuilder<Tables, 'executions', 'executions', UpdateResult> {
  return store
    .db<Tables>()
    .updateTable('executions')
    .set({ ...change, updated_at: Date.now() })
    .where('id', '=', id);
}

function executionOf(row: Pick<Row, (typeof LISTED)[number]>): Execution {
  const { id, kind, state, summary, progress } = row;
  return {
    id,
    kind,
    state,
    summary,
    progress,
    ...(row.part_of ? { partOf: row.part_of } : {}),
    ...(row.dismissed ? { dismissed: true } : {}),
    ...(row.error ? { error: JSON.parse(row.error) } : {}),
    createdAt: new Date(row.created_at).toISOString(),
    updatedAt: new Date(row.updated_at).toISOString(),
  };
}
