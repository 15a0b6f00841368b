/**
 * Makes a workflow see a local activity's result after whatever else came with it.
 *
 * A slow local activity outlasts its workflow task. If something else happens meanwhile, the workflow sees first that,
 * and in a later task the result. Temporal's SDK (1.28) replays both at once, so they could take turns otherwise
 * than they did, and the workflow would never get past that point again.
 */
import { CancellationScope, condition, type WorkflowInterceptors } from '@temporalio/workflow';

/** More than any workflow here needs to come to rest, where one `condition` wakes the next. */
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

/** A condition that is false at first is looked at again only when nothing else can run. */
async function letOthersRun(): Promise<void> {
  for (let turn = 0; turn < TURNS; turn++) {
    let isMyTurn = false;
    const othersHaveRun = condition(() => isMyTurn);
    isMyTurn = true;
    await othersHaveRun;
  }
}
