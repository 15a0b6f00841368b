// The public SDK: the package's main export.
export * from '../contracts/index.ts';
export type {
  Answer,
  ConfirmOptions,
  LogChunk,
  LogOptions,
  StartOptions,
  TargetOptions,
  WaitOptions,
} from '../contracts/options.ts';
export type { EngineStatus } from '../engine/control.ts';
export type { Check } from '../engine/doctor.ts';
export type { FileOptions } from '../filing/intake/options.ts';
export type { PlanGlance } from '../plans/read.ts';
export type { ExecOptions } from '../processes/admit.ts';
export type { RemindOptions } from '../reminders/options.ts';
export type { WatchOptions } from '../watch/options.ts';
export type { WorkOptions } from '../work/options.ts';
export type { Trusted } from '../work/project.ts';
export type { ConnectOptions } from './backend.ts';
export { connect, type Oncely } from './connect.ts';
export type { UpOptions } from './engine.ts';
export type { Listed, ListOptions, Overview, RetryOptions } from './executions.ts';
export type { ReviewOptions, UndoOptions } from './issue-run.ts';
export type { ChangeOptions } from './issues.ts';
export type { AnyExecution } from './kinds.ts';

export type { OpenOptions } from './page.ts';
export type { AnswerOptions, PlanSession, ProposeOptions } from './plan.ts';
export type { PruneOptions } from './prune.ts';
export type { InboxOptions } from './reminder.ts';
export { versionOf } from './versions.ts';
export type { FetchOptions } from './web-fetch.ts';
