import { badInput, type Problem } from './errors.ts';

/** The task queue that every oncely workflow runs on. */
export const TASK_QUEUE = 'oncely';

/**
 * The one list of workflows. Each name is a workflow type and a kind, and in kebab case the name of its file in
 * `workflows/`, `activities/` and `client/`. The workflow bundle, the worker, `oncely list` and the MCP tools follow from it.
 */
export const WORKFLOW_KINDS = [
  'issueRun',
  'reminder',
  'plan',
  'command',
  'webFetch',
  'work',
  'watch',
] as const;

/** An `effect` is a doubt about a user's own effect. It has no workflow. */
export const KIND_NAMES = [...WORKFLOW_KINDS, 'effect'] as const;
export type Kind = (typeof KIND_NAMES)[number];

export const STATES = [
  /** It needs a person's decision. */
  'waiting',
  /** It waits for a time, or an effect for its program's next call. */
  'scheduled',
  'running',
  'done',
  /** Some or all of it was not done. */
  'failed',
  /** Something was sent, and nobody can tell whether it arrived. */
  'unconfirmed',
  'cancelled',
] as const;
export type State = (typeof STATES)[number];

export const ENDED_STATES: readonly State[] = ['done', 'failed', 'unconfirmed', 'cancelled'];

export const LIVE_STATES: readonly State[] = STATES.filter((state) => !hasEnded(state));

export function hasEnded(state: State): boolean {
  return ENDED_STATES.includes(state);
}

/** What every execution has, whatever its kind. */
export interface Execution {
  /** Also its workflow ID. */
  id: string;
  kind: Kind;
  state: State;
  /** One line on what was asked for. */
  summary: string;
  /** One line on how far it is, or on what it waits for. */
  progress: string;
  error?: Problem;
  /** The ID of the work that it belongs to: as a step, its plans or a reminder of it. */
  partOf?: string;
  /** A person has seen its failure or doubt, so `list` no longer puts it first. */
  dismissed?: true;
  createdAt: string;
  updatedAt: string;
}

/** What a workflow tells the store about itself. */
export interface Status {
  state: State;
  progress: string;
  error?: Problem;
  /** The kind's own fields, which `oncely show` adds to those above. Left out, they stay as they are. */
  details?: object;
}

/** Every workflow answers this query with the Status that it last reported, once it has reported one. */
export const STATUS_QUERY = 'status';

/** The signal that wakes a work which waits for a slot. Histories hold this name. */
export const SLOT_IS_FREE = 'turnIsFree';

/** Keyword search attributes, for the Web UI's list. Workflows set them where the namespace has them. */
export const SEARCH_ATTRIBUTES = { state: 'OncelyState', summary: 'OncelySummary' } as const;

/** An ID is used as a file name, so it is held to characters that are safe in one. */
export function checkId(id: string): string {
  if (/^[A-Za-z0-9][\w.:@+=-]{0,199}$/.test(id)) return id;
  throw badInput(
    `${JSON.stringify(id)} cannot be an ID. Use up to 200 letters, digits, dots, dashes and underscores, starting with a letter or digit.`,
  );
}
