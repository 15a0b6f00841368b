import {
  allHandlersFinished,
  CancellationScope,
  condition,
  continueAsNew,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import type { IssueRunActivities } from '../activities/issue-run.ts';
import { problemOf } from '../contracts/errors.ts';
import type { IssueRunInput, IssueRunResult } from '../contracts/issue-run.ts';
import { plural } from '../contracts/text.ts';
import { confirmCancel } from './cancellation.ts';
import { Review } from './issue-run-review.ts';
import { LOCAL, REPEATABLE } from './options.ts';
import { waitOutPauses } from './pauses.ts';
import { refusal, report } from './report.ts';

const { admitRun } = proxyLocalActivities<IssueRunActivities>(LOCAL);

/**
 * Returns the activities, labelled with `name` in Temporal's Web UI. If the workflow is cancelled, it waits for a
 * running activity to finish. That way nothing is written to the audit log after the log's closing line.
 */
const step = (name: string): IssueRunActivities =>
  proxyActivities({
    ...REPEATABLE,
    activityId: `${workflowInfo().workflowId}/${name}`,
    summary: name,
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
  });

type Outcome = Parameters<IssueRunActivities['closeRun']>[0] & { unfinished?: boolean };

/**
 * The workflow behind `oncely file`. It waits for the user's review if one is needed. It then files each finding (one
 * item from the notes) as an issue, once.
 */
export async function issueRun(given: IssueRunInput | string = {}): Promise<IssueRunResult> {
  const input = typeof given === 'string' ? { notes: given } : (given ?? {});
  const review = new Review(step('review').applyReview);
  let outcome: Outcome;
  const ended = await CancellationScope.nonCancellable(() => admitRun(input));
  try {
    outcome = ended ?? (await file(input, review));
  } catch (error) {
    outcome = isCancellation(error) ? { cancelled: true } : { error: problemOf(error) };
  }
  review.end();
  if (outcome.unfinished) {
    await condition(allHandlersFinished);
    return continueAsNew<typeof issueRun>({ resumed: true });
  }

  const { state, totals } = await CancellationScope.nonCancellable(async () => {
    await condition(allHandlersFinished);
    const closed = await step('close').closeRun(outcome);
    await report(closed);
    return closed;
  });
  if (outcome.error) throw refusal(outcome.error.code, outcome.error.message);
  await confirmCancel();
  return { state, totals };
}

async function file(input: IssueRunInput, review: Review): Promise<Outcome> {
  if (!input.resumed) {
    const { approved, unreported, findings, preview } = await waitOutPauses(() =>
      step('prepare').prepareRun(),
    );
    // The state must be set to `running` here, since `fileBatch` files nothing while the stored state is `waiting`.
    if (unreported) await report({ state: 'running', progress: 'approved' });
    if (!approved && !(await review.ask(`${plural(findings, 'finding')} to review`, preview)))
      return { cancelled: true };
  }
  review.end();
  for (let settled = 0; ; ) {
    const batch = await step(`file after ${settled}`).fileBatch();
    settled = batch.settled;
    if (batch.more) {
      await report({ state: 'running', progress: batch.progress });
      if (batch.pause) await sleep(batch.pause.ms, { summary: batch.pause.reason });
    } else if (batch.question || batch.held > 0) {
      await review.ask(batch.question ?? `${plural(batch.held, 'finding')} may hold a secret`, '');
    } else {
      return {};
    }
    if (workflowInfo().continueAsNewSuggested) return { unfinished: true };
  }
}
