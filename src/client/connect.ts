import { Backend, type ConnectOptions } from './backend.ts';
import { type CommandVerbs, commandVerbs } from './command.ts';
import { type EngineVerbs, engineVerbs } from './engine.ts';
import { type ExecutionVerbs, executionVerbs } from './executions.ts';
import { type IssueRunVerbs, issueRunVerbs } from './issue-run.ts';
import { type IssueVerbs, issueVerbs } from './issues.ts';
import { type PlanVerbs, planVerbs } from './plan.ts';
import { type PruneVerbs, pruneVerbs } from './prune.ts';
import { type ReminderVerbs, reminderVerbs } from './reminder.ts';
import { type FetchVerbs, fetchVerbs } from './web-fetch.ts';
import { type WorkVerbs, workVerbs } from './work.ts';

export interface Oncely
  extends EngineVerbs,
    ExecutionVerbs,
    IssueRunVerbs,
    IssueVerbs,
    ReminderVerbs,
    PlanVerbs,
    CommandVerbs,
    FetchVerbs,
    WorkVerbs,
    PruneVerbs {
  /** Closes this client's connections. The engine and its work go on. */
  close(): Promise<void>;
}

/** Opens nothing yet: each verb starts what it needs. Verbs throw OncelyError. */
export async function connect(options: ConnectOptions = {}): Promise<Oncely> {
  return verbsOf(new Backend(options));
}

export function verbsOf(backend: Backend): Oncely {
  return {
    ...engineVerbs(backend),
    ...executionVerbs(backend),
    ...issueRunVerbs(backend),
    ...issueVerbs(backend),
    ...commandVerbs(backend),
    ...fetchVerbs(backend),
    ...reminderVerbs(backend),
    ...planVerbs(backend),
    ...workVerbs(backend),
    ...pruneVerbs(backend),
    close: () => backend.close(),
  };
}
