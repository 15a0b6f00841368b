import {
  CancellationScope,
  condition,
  defineSignal,
  proxyActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { PlanActivities } from '../activities/plan.ts';
import type { WorkSetup } from '../activities/work.ts';
import type { Status } from '../contracts/execution.ts';
import { PLAN, type ProposalState } from '../contracts/plan.ts';
import { literal, plural } from '../contracts/text.ts';
import { REPEATABLE } from './options.ts';
import { report } from './report.ts';
import type { WorkSteps } from './work-steps.ts';

const planAnswered = defineSignal(PLAN.answered);

const { answerProposal, withdrawProposal } = proxyActivities<PlanActivities>(REPEATABLE);

/** Proposes until the answer is anything but a revision. Nothing that was changed meanwhile survives. */
export async function choosePlan(setup: WorkSetup, steps: WorkSteps): Promise<ProposalState> {
  const { host } = steps;
  for (;;) {
    await host.resetWorktree();
    const command = await steps.ask('plan');
    await host.resetWorktree();
    if (setup.wants.auto) {
      await host.takeFirstPlan(command);
      return 'chosen';
    }
    const answer = await propose(setup, steps, command);
    if (answer === 'chosen') await host.resetWorktree();
    if (answer !== 'revise') return answer;
  }
}

/** Offers the plans that a command gave, in the work's session and on its issue, and waits for the answer. */
async function propose(
  { session, remindEvery, remindTo, hosted }: WorkSetup,
  steps: WorkSteps,
  command: string,
): Promise<ProposalState> {
  const { host, posts } = steps;
  let woken = false;
  setHandler(planAnswered, () => {
    woken = true;
  });
  const plans = await host.readPlans(command);
  await steps.enter('choosing');
  const { proposePlans } = proxyActivities<PlanActivities>({
    ...REPEATABLE,
    activityId: `propose ${command}`,
  });
  const { proposal } = await CancellationScope.nonCancellable(() =>
    proposePlans(session, { plans, remindEvery, to: remindTo }),
  );
  const version = proposal?.version ?? 0;

  const looking = new CancellationScope();
  let answer: ProposalState = 'waiting';
  try {
    if (hosted) {
      posts.send('post the plans', () => host.postPlans(version));
      // If the looks fail, the plans can still be answered in every other way.
      looking.run(async () => answerProposal(session, await host.awaitVerdict(version))).catch(() => {});
    }
    const status: Status = { state: 'waiting', progress: `${plural(plans.length, 'plan')} to choose from` };
    await steps.notify(status, version);
    const how = `Read and choose them in the **plan** workflow of session "${literal(session)}". In a terminal: oncely review ${literal(workflowInfo().workflowId)}`;
    await report(status, how);
    while (answer === 'waiting') {
      await condition(() => woken);
      woken = false;
      answer = await host.readChoice(version, command);
    }
    await report({ state: 'running', progress: 'the plans are answered' });
    return answer;
  } finally {
    looking.cancel();
    if (answer === 'waiting')
      await CancellationScope.nonCancellable(() => withdrawProposal(session, version));
  }
}
