/**
 * Works around a replay fault in Temporal's SDK (1.28), by delaying a local activity's result until the workflow has
 * handled all other events of the same activation. A slow local activity can outlast its workflow task. If another
 * event arrives meanwhile, the workflow sees that event first, and the activity's result in a later task. On replay
 * the SDK delivers both at once. The workflow could then handle them in the other order, and would fail with a
 * nondeterminism error for ever.
 */
import { CancellationScope, condition, type WorkflowInterceptors } from '@temporalio/workflow';

/**
 * The number of turns that other workflow code gets before the result is handed over. Several are needed, because code
 * that one `condition` wakes can make another `condition` true, and so on. This number must exceed the longest such
 * chain in oncely's workflows.
 */
const TURNS = 10;

export function interceptors(): WorkflowInterceptors {
  let hasOtherNews = false;
  return {
    internals: [
      {
        activate(input, next) {
          hasOtherNews = Boolean(input.activation.jobs?.some((job) => !job.resolveActivity?.isLocal));
          next(input);
        },
      },
    ],
    outbound: [
      {
        async scheduleLocalActivity(input, next) {
          try {
            return await next(input);
          } finally {
            if (hasOtherNews) await CancellationScope.nonCancellable(letOthersRun);
          }
        },
      },
    ],
  };
}

/**
 * Lets all other code in the workflow run first. It waits on a condition that is false at first and true right after.
 * Temporal checks such a condition again only when nothing else can run.
 */
async function letOthersRun(): Promise<void> {
  for (let turn = 0; turn < TURNS; turn++) {
    let isMyTurn = false;
    const othersHaveRun = condition(() => isMyTurn);
    isMyTurn = true;
    await othersHaveRun;
  }
}
