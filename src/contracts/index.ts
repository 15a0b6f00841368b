// The `oncely/contracts` entry point, with the names and types that a plain Temporal client needs. Everything exported
// here is public API.

export * from './command.ts';
export type { Attempt, OnceOptions, OwnEffect } from './effect.ts';
export { NotSent } from './effect.ts';
export { type ErrorCode, OncelyError, type Problem } from './errors.ts';
export {
  type Execution,
  type Kind,
  SEARCH_ATTRIBUTES,
  STATUS_QUERY,
  type State,
  type Status,
  TASK_QUEUE,
} from './execution.ts';
export type * from './issue.ts';
export type * from './issue-run.ts';
export { ISSUE_RUN } from './issue-run.ts';
export { LIMITS } from './limits.ts';
export type * from './plan.ts';
export { PLAN } from './plan.ts';
export type * from './reminder.ts';
export { REMINDER } from './reminder.ts';
export * from './watch.ts';
export * from './web-fetch.ts';
export * from './work.ts';
