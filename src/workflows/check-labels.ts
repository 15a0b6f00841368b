/**
 * On the embedded Temporal server, this makes a workflow refuse what another user of the machine sends it: a start, an
 * update, or an activity's result. It also labels the workflow's own calls. See contracts/labels.ts.
 *
 * Signals and queries need no label. oncely's signals only make a workflow look at the database again, and the answer
 * to a query is encrypted.
 */
import {
  type ActivityInput,
  type LocalActivityInput,
  type UpdateInput,
  type WorkflowInterceptors,
  workflowInfo,
} from '@temporalio/workflow';
import { appendLabel, type LabelledResult, MISSING_KEY, matchLabel } from '../contracts/labels.ts';
import { refusal } from './report.ts';

/**
 * Temporal ignores a repeated update ID only within one run of a workflow. A copy of an update from an earlier run is
 * therefore refused by its age. An update may be this much older than the run, because it may have started the run.
 */
const BEFORE_RUN_MS = 60_000;

/**
 * `startTime` is the time of the run's first event, so each run has its own. `runStartTime` must not be used here: it
 * changes on a replay if a local activity outlasted the run's first workflow task.
 */
const runStart = (): number => workflowInfo().startTime.getTime();

function checkUpdate(input: UpdateInput): UpdateInput {
  const { name, updateId: id, args } = input;
  const at = matchLabel(args.at(-1), { kind: 'update', workflowId: workflowInfo().workflowId, name, id });
  if (at === undefined || at < runStart() - BEFORE_RUN_MS) throw refusal('not_allowed', MISSING_KEY);
  return { ...input, args: args.slice(0, -1) };
}

async function callActivity<Input extends ActivityInput | LocalActivityInput>(
  input: Input,
  next: (input: Input) => Promise<unknown>,
): Promise<unknown> {
  const { activityId: id = String(input.seq) } = input.options as { activityId?: string };
  const call = { workflowId: workflowInfo().workflowId, name: input.activityType, id };
  const result = await next({
    ...input,
    args: appendLabel(input.args, { kind: 'activity', ...call }, runStart()),
  });
  if (matchLabel(result, { kind: 'result', ...call }) === runStart()) return (result as LabelledResult).value;
  throw refusal('engine', `A program without oncely's key answered in the place of the step ${call.name}.`);
}

export function interceptors(): WorkflowInterceptors {
  return {
    inbound: [
      {
        async execute(input, next) {
          const { workflowId, workflowType: name } = workflowInfo();
          if (matchLabel(input.args.at(-1), { kind: 'start', workflowId, name }) === undefined)
            throw refusal('not_allowed', MISSING_KEY);
          return next({ ...input, args: input.args.slice(0, -1) });
        },
        validateUpdate: (input, next) => next(checkUpdate(input)),
        handleUpdate: async (input, next) => next(checkUpdate(input)),
      },
    ],
    outbound: [
      {
        scheduleActivity: callActivity,
        scheduleLocalActivity: callActivity,
        startChildWorkflowExecution(input, next) {
          const { workflowType: name, options } = input;
          const args = appendLabel(options.args, { kind: 'start', workflowId: options.workflowId, name });
          return next({ ...input, options: { ...options, args } });
        },
        continueAsNew(input, next) {
          const call = { workflowId: workflowInfo().workflowId, name: input.options.workflowType };
          return next({ ...input, args: appendLabel(input.args, { kind: 'start', ...call }) });
        },
      },
    ],
  };
}
