import { activityInfo } from '@temporalio/activity';
import { OncelyError } from '../contracts/errors.ts';
import { fromOutside } from '../contracts/untrusted.ts';
import type { Phase } from '../contracts/work.ts';
import { readSecrets } from '../home/secrets.ts';
import { readSession } from '../plans/read.ts';
import { findExecution } from '../store/executions.ts';
import { vouchFor } from '../store/vouched-texts.ts';
import { openTracker } from '../trackers/open.ts';
import type { Tracker } from '../trackers/tracker.ts';
import { plansIn } from '../work/answers.ts';
import { briefOf } from '../work/brief.ts';
import { postDiagnosis, postStatus, postSummary, pullRequestDraft, writeOf } from '../work/posts.ts';
import { asData } from '../work/prompts.ts';
import {
  amendWork,
  readWork,
  resultOf,
  type StoredWork,
  sessionOf,
  type WorkDetails,
  type WorkRequest,
} from '../work/record.ts';
import { freeSlot, takeSlot } from '../work/slots.ts';
import { answerOf, latestStep, outputOf, type StepName, stepId, storeStep } from '../work/steps.ts';
import { commitAll, createWorktree, dropUncommitted, resetWorktree } from '../work/worktree.ts';
import { withWorktreeLock } from '../work/worktree-lock.ts';
import { admitStored, type Dependencies, executionId, runId } from './execution.ts';
import { orPause } from './pause.ts';

export type { StepName };

/** What the workflow needs to decide. Programs, paths and texts stay in the store. */
export interface WorkSetup extends Pick<WorkRequest, 'queue' | 'rounds' | 'remindEvery' | 'remindTo'> {
  session: string;
  round: number;
  wants: Record<'verify' | 'push' | 'pullRequest' | 'close', boolean>;
  /** What an earlier round finished. */
  has: Record<'diagnosis' | 'plan' | 'change' | 'push', boolean>;
  /** The latest steps of this round, for a workflow that starts again after Temporal lost it. Absent in 0.1.0's histories. */
  latest?: Record<'plan' | 'implement', number>;
}

export type WorkActivities = ReturnType<typeof mainActivities>;

/** These run on the queue of the host that has the worktree. A `command` is the ID of a step that has ended. */
export type WorkHostActivities = ReturnType<typeof hostActivities>;

const FEEDBACK_BYTES = 16 * 1024;

export function mainActivities({ store }: Dependencies) {
  return {
    async admitWork(): Promise<WorkSetup> {
      const stored = await admitStored<WorkRequest, WorkDetails>(store, 'work', 'work');
      const { queue, rounds, remindEvery, remindTo, verify, push, pullRequest, close } = stored.request;
      const { diagnosis, planText, commit, verification, pushed = false } = stored.details;
      const change = Boolean(commit) && (!verify || verification?.passed === true);
      return {
        ...{ queue, rounds, remindEvery, remindTo, session: sessionOf(executionId()), round: stored.round },
        wants: { verify: Boolean(verify), push: Boolean(push), pullRequest, close },
        has: { diagnosis: diagnosis !== undefined, plan: planText !== undefined, change, push: pushed },
        latest: {
          plan: await latestStep(store, stored, 'plan'),
          implement: await latestStep(store, stored, 'implement'),
        },
      };
    },
  };
}

export function hostActivities({ store }: Dependencies) {
  const thisWork = (): Promise<StoredWork> => readWork(store, executionId());
  const amend = (change: Partial<WorkDetails>): Promise<void> => amendWork(store, executionId(), change);
  const onTracker = (act: (tracker: Tracker, work: StoredWork) => Promise<unknown>) =>
    orPause(async () => {
      const work = await thisWork();
      await act(
        await openTracker(store, work.request.target, await readSecrets(store.home, executionId())),
        work,
      );
      return {};
    });
  // These activities have no ID of their own, so Temporal numbers them in order.
  const inWorktree = (change: (work: StoredWork) => Promise<void>): Promise<void> =>
    withWorktreeLock(
      store,
      executionId(),
      { run: runId(), number: Number(activityInfo().activityId) },
      change,
    );
  const words = async (command: string): Promise<string> => {
    const answer = await answerOf(store, command, 'The agent');
    if (answer) return answer;
    throw new OncelyError('work_failed', `The agent wrote no answer on stdout. See: oncely log ${command}`);
  };

  return {
    setUpWork: () =>
      onTracker(async (tracker, work) => {
        const { execution, request, details } = work;
        if (details.brief === undefined) {
          const token = (await readSecrets(store.home, execution.id))[request.target];
          await amend(await briefOf(store, execution.id, await tracker.get(request.issue.number), token));
        }
        await inWorktree((now) => createWorktree(store, now));
      }),

    // These two take and free a slot. Histories hold their names.
    takeTurn: () => takeSlot(store, executionId()),
    giveUpTurn: () => freeSlot(store, executionId()),
    storeStep: async (name: StepName, count: number) => storeStep(store, await thisWork(), name, count),
    resetWorktree: () => inWorktree((work) => resetWorktree(store, work)),
    keepDiagnosis: async (command: string) => amend({ diagnosis: await words(command) }),

    async readPlans(command: string) {
      const plans = plansIn(await words(command));
      await vouchFor(store, sessionOf(executionId()), plans);
      return plans;
    },

    /** Asks the store, not a signal, which anybody could send. */
    async readChoice(version: number) {
      const { proposal } = await readSession(store, sessionOf(executionId()));
      if (proposal?.version !== version) return 'withdrawn';
      const { state, plans, choice } = proposal;
      const comment = proposal.untrustedComment ? fromOutside(proposal.comment ?? '') : proposal.comment;
      const said = comment ? `\n\nThe person who chose says:\n${comment}` : '';
      const plan = plans.find(({ number }) => number === choice);
      if (plan) await amend({ plan: plan.title, planText: plan.text + said, feedback: undefined });
      if (state === 'revise') {
        const offered = plans.map(({ text }) => text).join('\n\n');
        await amend({ feedback: `You proposed:\n${offered}\n\nA person asks for a revision:\n${comment}` });
      }
      return state;
    },

    commitChange: (command: string, round: number) =>
      inWorktree(async (work) => {
        // Once its verification has begun, the round is committed, and what is new is the verification's.
        if (await findExecution(store, stepId(work, 'verify', round))) return;
        const summary = await answerOf(store, command, 'The agent');
        const { number, title } = work.request.issue;
        const subject = round === 1 ? title : `Fix the failing check for #${number}`;
        const commit = await commitAll(store, work, `${subject}\n\nFor issue #${number}.`);
        if (!commit)
          throw new OncelyError('work_failed', `The agent made no change. See: oncely log ${command}`);
        await amend({ commit, summary });
      }),

    async judgeChange(command: string, rounds: number) {
      const { passed, how, stdout, stderr } = await outputOf(store, command, FEEDBACK_BYTES);
      await inWorktree(async (work) => {
        await dropUncommitted(store, work);
        const output = asData('The end of its output', `${stdout}\n${stderr}`.trim());
        const feedback = `Your change is committed, but \`${work.request.verify}\` failed (${how}). Fix that.\n${output}`;
        await amend({ verification: { passed, rounds, command }, feedback: passed ? undefined : feedback });
      });
      return passed;
    },

    async confirmPush(command: string) {
      await answerOf(store, command, 'The push');
      await amend({ pushed: true });
    },

    async postStatus(phase: Phase | undefined, status: string, count: number) {
      if (phase) await amend({ phase });
      return onTracker((tracker, work) => postStatus(tracker, work, status, count));
    },
    postDiagnosis: () => onTracker(postDiagnosis),
    postSummary: () => onTracker(postSummary),

    openPullRequest: () =>
      onTracker(async (tracker, work) => {
        const { branch, baseBranch } = work.request;
        const draft = await pullRequestDraft(tracker, work);
        await amend({
          pullRequest: await tracker.pullRequests?.open(
            writeOf(work, 'pull'),
            branch,
            baseBranch ?? '',
            draft,
          ),
        });
      }),

    closeIssue: () =>
      onTracker(async (tracker, work) => {
        await tracker.close(writeOf(work, 'close'), work.request.issue.number);
        await amend({ closed: true });
      }),

    closeWork: async () => resultOf((await thisWork()).details),
  };
}
