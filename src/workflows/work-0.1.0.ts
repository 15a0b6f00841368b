/**
 * The order of steps of release 0.1.0. A work that began without the patch `one-pull-request` replays and goes on by
 * this, so it must not change. A retry of such a work runs today's workflow.
 */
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
import type { WorkActivities, WorkSetup } from '../activities/work.ts';
import { problemOf } from '../contracts/errors.ts';
import type { Status } from '../contracts/execution.ts';
import { PLAN, type ProposalState } from '../contracts/plan.ts';
import { literal, plural } from '../contracts/text.ts';
import type { Phase, WorkResult } from '../contracts/work.ts';
import { confirmCancel } from './cancellation.ts';
import { LOCAL, REPEATABLE } from './options.ts';
import { waitOutPauses } from './pauses.ts';
import { refusal, report } from './report.ts';
import { WorkHost } from './work-host.ts';

const planAnswered = defineSignal(PLAN.answered);

const { admitWork } = proxyLocalActivities<WorkActivities>(LOCAL);
const { withdrawProposal } = proxyActivities<PlanActivities>(REPEATABLE);

class WorkSteps extends WorkHost {
  phase: Phase = 'setting up';
  #statuses = 0;

  async enter(phase: Phase, detail = ''): Promise<void> {
    this.phase = phase;
    await (phase === 'choosing' || phase === 'finishing' ? this.freeSlot() : this.takeSlot());
    const words = phase === 'choosing' ? 'waiting for a plan to be chosen' : phase + detail;
    const count = ++this.#statuses;
    await waitOutPauses(() => this.host.postStatus(phase, words, count));
    await report({ state: 'running', progress: words });
  }

  async leave(words: string): Promise<void> {
    await this.freeSlot();
    const count = ++this.#statuses;
    const post = (): Promise<object> => waitOutPauses(() => this.host.postStatus(undefined, words, count));
    await CancellationScope.withTimeout(30_000, post).catch(() => {});
  }
}

export async function workAsIn010(): Promise<WorkResult> {
  const setup = await CancellationScope.nonCancellable(admitWork);
  const steps = new WorkSteps(setup.queue);
  let end: Status;
  try {
    end = await runPhases(setup, steps);
  } catch (error) {
    end = isCancellation(error)
      ? { state: 'cancelled', progress: 'cancelled; the worktree is kept' }
      : { state: 'failed', progress: `failed while ${steps.phase}`, error: problemOf(error) };
  }
  const result = await CancellationScope.nonCancellable(async () => {
    await steps.leave(end.state === 'done' ? 'done' : end.progress);
    const closed = await steps.host.closeWork();
    await report(end);
    return closed;
  });
  if (end.error) throw refusal(end.error.code, end.error.message);
  await confirmCancel();
  return result;
}

async function runPhases(setup: WorkSetup, steps: WorkSteps): Promise<Status> {
  const { has, wants } = setup;
  const { host } = steps;
  await waitOutPauses(host.setUpWork);

  if (!has.plan) {
    if (!has.diagnosis) {
      await steps.enter('diagnosing');
      await host.resetWorktree();
      await host.keepDiagnosis(await steps.runCommand('diagnose', 1));
    }
    await waitOutPauses(host.postDiagnosis);
    const answer = await choose(setup, steps);
    if (answer !== 'chosen') return { state: 'cancelled', progress: `the proposal was ${answer}` };
  }

  const passed = has.change || (await implement(setup, steps));
  await steps.enter('finishing');
  if (passed && wants.push && !has.push) await host.confirmPush(await steps.runCommand('push', 1));
  if (passed && wants.pullRequest) await waitOutPauses(host.openPullRequest);
  await waitOutPauses(host.postSummary);
  if (!passed) {
    const message = `The verification still fails after ${plural(setup.rounds, 'round')}. For more rounds: oncely retry ${workflowInfo().workflowId}`;
    return { state: 'failed', progress: 'the verification failed', error: { code: 'work_failed', message } };
  }
  if (wants.close) await waitOutPauses(host.closeIssue);
  return {
    state: 'done',
    progress: wants.verify ? 'the change is committed and verified' : 'the change is committed',
  };
}

/** Proposes until the answer is anything but a revision. Nothing that was changed meanwhile survives. */
async function choose(
  { session, round, remindEvery, remindTo, latest }: WorkSetup,
  steps: WorkSteps,
): Promise<ProposalState> {
  let woken = false;
  setHandler(planAnswered, () => {
    woken = true;
  });
  for (let count = latest?.plan ?? 1; ; count++) {
    await steps.enter('planning');
    await steps.host.resetWorktree();
    const plans = await steps.host.readPlans(await steps.runCommand('plan', count));
    await steps.host.resetWorktree();
    await steps.enter('choosing');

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
        await condition(() => woken);
        woken = false;
        answer = await steps.host.readChoice(version);
      }
    } finally {
      if (answer === 'waiting')
        await CancellationScope.nonCancellable(() => withdrawProposal(session, version));
    }
    if (answer === 'chosen') await steps.host.resetWorktree();
    if (answer !== 'revise') return answer;
  }
}

/** Returns whether the change passed. */
async function implement({ rounds, wants, latest }: WorkSetup, steps: WorkSteps): Promise<boolean> {
  for (let round = latest?.implement ?? 1; round <= rounds; round++) {
    await steps.enter('implementing', round > 1 ? `, round ${round} of ${rounds}` : '');
    await steps.host.commitChange(await steps.runCommand('implement', round));
    if (!wants.verify) return true;
    await steps.enter('verifying');
    if (await steps.host.judgeChange(await steps.runCommand('verify', round))) return true;
  }
  return false;
}
