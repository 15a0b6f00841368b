import { type CommandVerbs, commandVerbs } from './command.ts';
import { type EngineVerbs, engineVerbs } from './engine.ts';
import { type ExecutionVerbs, executionVerbs } from './executions.ts';
import { type FetchVerbs, fetchVerbs } from './web-fetch.ts';
import { type IssueRunVerbs, issueRunVerbs } from './issue-run.ts';
import { type IssueVerbs, issueVerbs } from './issues.ts';
import { type PlanVerbs, planVerbs } from './plan.ts';
import { type PruneVerbs, pruneVerbs } from './prune.ts';
import { type ReminderVerbs, reminderVerbs } from './reminder.ts';
import { type ConnectOptions, Session } from './backend.ts';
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
  return verbsOf(new Session(options));
}

export function verbsOf(session: Session): Oncely {
  return {
    ...engineVerbs(session),
    ...executionVerbs(session),
    ...issueRunVerbs(session),
    ...issueVerbs(session),
    ...commandVerbs(session),
    ...fetchVerbs(session),
    ...reminderVerbs(session),
    ...planVerbs(session),
    ...workVerbs(session),
    ...pruneVerbs(session),
    close: () => session.close(),
  };
}
