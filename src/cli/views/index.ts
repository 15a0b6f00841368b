import type { AnyExecution } from '../../client/kinds.ts';
import { commandView } from './command.ts';
import { effectView } from './effect.ts';
import { issueRunView } from './issue-run.ts';
import { planView } from './plan.ts';
import { reminderView } from './reminder.ts';
import { watchView } from './watch.ts';
import { webFetchView } from './web-fetch.ts';
import { workView } from './work.ts';

type Views = { [K in AnyExecution['kind']]: (execution: Extract<AnyExecution, { kind: K }>) => string };

const VIEWS: Views = {
  issueRun: issueRunView,
  reminder: reminderView,
  plan: planView,
  command: commandView,
  webFetch: webFetchView,
  work: workView,
  watch: watchView,
  effect: effectView,
};

/** Formats an execution of any kind for the terminal. */
export function formatExecution(execution: AnyExecution): string {
  return (VIEWS[execution.kind] as (execution: AnyExecution) => string)(execution);
}
