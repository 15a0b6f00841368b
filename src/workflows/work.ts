import { CancellationScope, isCancellation, patched, proxyLocalActivities } from '@temporalio/workflow';
import type { Stop, WorkActivities, WorkSetup } from '../activities/work.ts';
import { problemOf } from '../contracts/errors.ts';
import type { Status } from '../contracts/execution.ts';
import type { WorkResult } from '../contracts/work.ts';
import { confirmCancel } from './cancellation.ts';
import { LOCAL } from './options.ts';
import { waitOutPauses } from './pauses.ts';
import { refusal, report } from './report.ts';
import { workAsIn010 } from './work-0.1.0.ts';
import { choosePlan } from './work-choice.ts';
import { WorkSteps } from './work-steps.ts';

const { admitWork, nextNeed, readResult } = proxyLocalActivities<WorkActivities>(LOCAL);

/** Takes an issue from a diagnosis, through a plan, to a verified change and its one pull request. */
export async function work(): Promise<WorkResult> {
  if (!patched('one-pull-request')) return workAsIn010();
  const setup = await CancellationScope.nonCancellable(admitWork);
  const steps = new WorkSteps(setup);
  let end: Status;
  try {
    end = await runPhases(setup, steps);
  } catch (error) {
    end = isCancellation(error)
      ? { state: 'cancelled', progress: 'cancelled; the worktree is kept' }
      : { state: 'failed', progress: `failed while ${steps.phase}`, error: problemOf(error) };
  }
  const result = await CancellationScope.nonCancellable(async () => {
    await steps.freeSlot();
    steps.posts.status(end.state === 'done' ? 'done' : end.progress);
    await steps.posts.close();
    await steps.notify(end);
    await report(end);
    return readResult();
  });
  if (end.error) throw refusal(end.error.code, end.error.message);
  await confirmCancel();
  return result;
}

async function runPhases(setup: WorkSetup, steps: WorkSteps): Promise<Status> {
  const { wants } = setup;
  const { host, posts } = steps;
  await waitOutPauses(host.setUpWork);
  if (wants.pullRequest) posts.send('clear away merged worktrees', host.clearMerged);
  // An earlier run may have ended before its post went out.
  if (setup.has.diagnosis) posts.send('post the diagnosis', host.postDiagnosis);

  let stop = setup.has.plan ? undefined : await plan(setup, steps);
  while (!stop) {
    stop = (await takeNews(steps)) ?? (await change(steps)) ?? (await publish(setup, steps));
    if (stop) break;
    if (!wants.merge) return finish(setup, steps);
    await awaitNews(steps);
  }
  if (!stop.merged) return { state: 'cancelled', progress: stop.reason };

  await steps.enter('finishing');
  // A tracker does this itself only for its default branch.
  await waitOutPauses(host.closeIssue);
  await waitOutPauses(host.clearMerged);
  return { state: 'done', progress: stop.reason };
}

async function plan(setup: WorkSetup, steps: WorkSteps): Promise<Stop | undefined> {
  const { host, posts } = steps;
  if ((await nextNeed()) === 'setup') await host.judgeSetup(await steps.run('setup'));
  if (!setup.has.diagnosis) {
    await host.resetWorktree();
    await host.keepDiagnosis(await steps.ask('diagnose'));
    posts.send('post the diagnosis', host.postDiagnosis);
  }
  const answer = await choosePlan(setup, steps);
  if (setup.wants.auto) return undefined;
  // Days may have passed. A tracker that cannot say now is asked again before a push.
  const looked = await host
    .whyStop()
    .catch((error: unknown) => (isCancellation(error) ? Promise.reject(error) : {}));
  if ('stop' in looked && looked.stop) return looked.stop;
  return answer === 'chosen' ? undefined : { reason: `the proposal was ${answer}` };
}

/** Makes what is new on the pull request, if there is one, the next change. */
async function takeNews(steps: WorkSteps): Promise<Stop | undefined> {
  if (!(await readResult()).pullRequest) return undefined;
  return (await waitOutPauses(steps.host.takeNews)).stop;
}

/** Goes on until the change is verified, reviewed, up to date and pushed, as far as each was asked for. */
async function change(steps: WorkSteps): Promise<Stop | undefined> {
  const { host, posts } = steps;
  for (;;) {
    const need = await nextNeed().catch((error: unknown) => {
      if (!isCancellation(error)) posts.send('post the summary', host.postSummary);
      throw error;
    });
    if (!need) return undefined;
    if (need === 'setup') await host.judgeSetup(await steps.run('setup'));
    if (need === 'implement') await host.commitChange(await steps.ask('implement'));
    if (need === 'verify') await host.judgeChange(await steps.run('verify'));
    if (need === 'review') await host.judgeReview(await steps.ask('review'));
    if (need === 'push') await host.confirmPush(await steps.run('push'));
    if (need === 'update') {
      await steps.enter('updating');
      const { stop } = await waitOutPauses(host.whyStop);
      if (stop) return stop;
      await host.updateBranch();
    }
  }
}

async function publish({ wants }: WorkSetup, steps: WorkSteps): Promise<Stop | undefined> {
  const { host, posts } = steps;
  await steps.enter('finishing');
  if (wants.pullRequest && !(await readResult()).pullRequest) {
    const { stop } = await waitOutPauses(host.openUnlessStopped);
    if (stop) return stop;
  }
  if (wants.push) await waitOutPauses(host.answerFeedback);
  posts.send('post the summary', host.postSummary);
  await posts.sent();
  return undefined;
}

async function awaitNews(steps: WorkSteps): Promise<void> {
  const { pullRequest, followUps } = await readResult();
  const status: Status = {
    state: 'scheduled',
    progress: `pull request #${pullRequest?.number} waits for a review`,
  };
  await steps.enter('awaiting merge');
  await steps.notify(status, followUps);
  await report(status);
  await steps.host.awaitNews();
}

async function finish({ wants, continues }: WorkSetup, steps: WorkSteps): Promise<Status> {
  if (wants.close) await waitOutPauses(steps.host.closeIssue);
  const { pullRequest, followUps } = await readResult();
  let progress = wants.verify ? 'the change is committed and verified' : 'the change is committed';
  if (pullRequest) progress = `pull request #${pullRequest.number} is ready for review`;
  if (pullRequest && continues && !followUps)
    progress = `pull request #${pullRequest.number} has no new feedback`;
  return { state: 'done', progress };
}
