import {
  CancellationScope,
  condition,
  defineSignal,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { PlanActivities } from '../activities/plan.ts';
import type { Outline, WorkActivities } from '../activities/work.ts';
import { problemOf } from '../contracts/errors.ts';
import type { Status } from '../contracts/execution.ts';
import { PLAN, type ProposalState } from '../contracts/plan.ts';
import { literal, plural } from '../contracts/text.ts';
import type { WorkResult } from '../contracts/work.ts';
import { confirmCancel } from './cancellation.ts';
import { LOCAL, REPEATABLE } from './options.ts';
import { patiently } from './pauses.ts';
import { refusal, report } from './report.ts';
import { Workbench } from './work-steps.ts';

const planAnswered = defineSignal(PLAN.answered);

const { admitWork } = proxyLocalActivities<WorkActivities>(LOCAL);
const { withdrawProposal } = proxyActivities<PlanActivities>(REPEATABLE);

/** Takes an issue from a diagnosis, through a plan that a person chose, to a verified change. */
export async function work(): Promise<WorkResult> {
  const outline = await CancellationScope.nonCancellable(admitWork);
  const bench = new Workbench(outline.queue);
  let end: Status;
  try {
    end = await carry(outline, bench);
  } catch (error) {
    end = isCancellation(error)
      ? { state: 'cancelled', progress: 'cancelled; the worktree is kept' }
      : { state: 'failed', progress: `failed while ${bench.phase}`, error: problemOf(error) };
  }
  const result = await CancellationScope.nonCancellable(async () => {
    await bench.leave(end.state === 'done' ? 'done' : end.progress);
    const closed = await bench.host.closeWork(end.state === 'failed');
    await report(end);
    return closed;
  });
  if (end.error) throw refusal(end.error.code, end.error.message);
  await confirmCancel();
  return result;
}

async function carry(outline: Outline, bench: Workbench): Promise<Status> {
  const { has, wants } = outline;
  const { host } = bench;
  await patiently(host.setUpWork);

  if (!has.plan) {
    if (!has.diagnosis) {
      await bench.enter('diagnosing');
      await host.resetWorktree();
      await host.keepDiagnosis(await bench.run('diagnose', 1));
    }
    await patiently(host.postDiagnosis);
    const answer = await choose(outline, bench);
    if (answer !== 'chosen') return { state: 'cancelled', progress: `the proposal was ${answer}` };
  }

  const passed = has.change || (await implement(outline, bench));
  await bench.enter('finishing');
  if (passed && wants.push && !has.push) await host.confirmPush(await bench.run('push', 1));
  if (passed && wants.pullRequest) await patiently(host.openPullRequest);
  await patiently(host.postSummary);
  if (!passed) {
    const message = `The verification still fails after ${plural(outline.rounds, 'round')}. For more rounds: oncely retry ${workflowInfo().workflowId}`;
    return { state: 'failed', progress: 'the verification failed', error: { code: 'work_failed', message } };
  }
  if (wants.close) await patiently(host.closeIssue);
  return {
    state: 'done',
    progress: wants.verify ? 'the change is committed and verified' : 'the change is committed',
  };
}

/** Proposes until the answer is anything but a revision. Nothing that was changed meanwhile survives. */
async function choose(
  { session, round, remindEvery, remindTo }: Outline,
  bench: Workbench,
): Promise<ProposalState> {
  let stirred = false;
  setHandler(planAnswered, () => {
    stirred = true;
  });
  for (let count = 1; ; count++) {
    await bench.enter('planning');
    await bench.host.resetWorktree();
    const plans = await bench.host.readPlans(await bench.run('plan', count));
    await bench.host.resetWorktree();
    await bench.enter('choosing');

    const propose = proxyActivities<PlanActivities>({
      ...REPEATABLE,
      activityId: `propose ${round}/${count}`,
    }).proposePlans;
    const { proposal } = await CancellationScope.nonCancellable(() =>
      propose(session, { plans, remindEvery, to: remindTo }),
    );
    const version = proposal?.version ?? 0;
    let answer: ProposalState = 'waiting';
    try {
      const how = `Read and choose them in the **plan** workflow of session "${literal(session)}". In a terminal: oncely review ${literal(workflowInfo().workflowId)}`;
      await report({ state: 'waiting', progress: `${plural(plans.length, 'plan')} to choose from` }, how);
      while (answer === 'waiting') {
        await condition(() => stirred);
        stirred = false;
        answer = await bench.host.readChoice(version);
      }
    } finally {
      if (answer === 'waiting')
        await CancellationScope.nonCancellable(() => withdrawProposal(session, version));
    }
    if (answer === 'chosen') await bench.host.resetWorktree();
    if (answer !== 'revise') return answer;
  }
}

/** Returns whether the change passed. */
async function implement({ rounds, wants }: Outline, bench: Workbench): Promise<boolean> {
  for (let round = 1; round <= rounds; round++) {
    await bench.enter('implementing', round > 1 ? `, round ${round} of ${rounds}` : '');
    await bench.host.commitChange(await bench.run('implement', round), round);
    if (!wants.verify) return true;
    await bench.enter('verifying');
    if (await bench.host.judgeChange(await bench.run('verify', round), round)) return true;
  }
  return false;
}
