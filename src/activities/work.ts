import { activityInfo } from '@temporalio/activity';
import { codeHostOf } from '../code-hosts/open.ts';
import { OncelyError } from '../contracts/errors.ts';
import { hasEnded, type Status } from '../contracts/execution.ts';
import type { Phase } from '../contracts/work.ts';
import { readSecrets } from '../home/secrets.ts';
import { extractTitle, type Verdict } from '../plans/plan-state.ts';
import { readSession } from '../plans/read.ts';
import { vouchFor } from '../store/vouched-texts.ts';
import { sessionOf } from '../store/work-sessions.ts';
import { openTracker } from '../trackers/open.ts';
import { isLocal } from '../trackers/targets/local.ts';
import type { Tracker } from '../trackers/tracker.ts';
import { plansIn } from '../work/agent/answers.ts';
import { briefOf } from '../work/agent/brief.ts';
import { readAgentRun } from '../work/agent/run.ts';
import { answerIn, commitChange, judgeChange, judgeReview } from '../work/change.ts';
import { answered, chosen } from '../work/choice.ts';
import { clearMerged } from '../work/git/clear-merged.ts';
import { confirmPush, updateBranch } from '../work/git/merge.ts';
import { judgeSetup, prepareWorktree } from '../work/git/setup.ts';
import { createWorktree, resetWorktree } from '../work/git/worktree.ts';
import { withWorktreeLock } from '../work/git/worktree-lock.ts';
import {
  answerFeedback,
  openPullRequest,
  postDiagnosis,
  postStatus,
  postSummary,
  writeOf,
} from '../work/issue-posts.ts';
import { needOf, progressOf } from '../work/needs.ts';
import { noticeOf, tell } from '../work/notices.ts';
import { answerInComments, postPlans } from '../work/plan-comments.ts';
import { beginFollowUp, newsOf, type Stop, whyStop } from '../work/pull-request/news.ts';
import {
  type Amendment,
  amendWork,
  readWork,
  resultOf,
  type StoredWork,
  type WorkDetails,
  type WorkRequest,
} from '../work/record.ts';
import { type Setbacks, setbackOf } from '../work/setbacks.ts';
import { readWorkSettings } from '../work/settings.ts';
import { freeSlot, takeSlot } from '../work/slots.ts';
import { agentOf, nextSteps, type StepName, storeStep } from '../work/steps.ts';
import { admitStored, type Dependencies, executionId, runId } from './execution.ts';
import { lookUntilFound } from './look.ts';
import { orPause } from './pause.ts';

export type { StepName, Stop };

/** What the workflow needs to decide. Programs, paths and texts stay in the store. */
export interface WorkSetup
  extends Pick<WorkRequest, 'queue' | 'rounds' | 'remindEvery' | 'remindTo' | 'continues'> {
  session: string;
  round: number;
  hosted: boolean;
  wants: Record<'auto' | 'verify' | 'push' | 'pullRequest' | 'merge' | 'close', boolean>;
  /** What an earlier round finished. Only the workflow of 0.1.0 reads the last two. */
  has: Record<'diagnosis' | 'plan' | 'change' | 'push', boolean>;
  /** The count of each step to run next. It is above 1 for a workflow that starts again after Temporal lost it. */
  next: Record<StepName, number>;
  /** What stood for `next` in histories that the workflow of 0.1.0 replays. */
  latest?: Record<'plan' | 'implement', number>;
}

export type WorkActivities = ReturnType<typeof mainActivities>;

/** These run on the queue of the host that has the worktree. A `command` is the ID of a step that has ended. */
export type WorkHostActivities = ReturnType<typeof hostActivities>;

export function mainActivities({ store }: Dependencies) {
  const thisWork = (): Promise<StoredWork> => readWork(store, executionId());
  return {
    async admitWork(): Promise<WorkSetup> {
      const work = await admitStored<WorkRequest, WorkDetails>(store, 'work', 'work');
      const { queue, rounds, remindEvery, remindTo, continues, target } = work.request;
      const { auto = false, verify, push, pullRequest, untilMerged, close } = work.request;
      const { diagnosis, planText, commit, verification, pushed = false } = work.details;
      return {
        queue,
        rounds,
        remindEvery,
        remindTo,
        continues,
        session: sessionOf(executionId()),
        round: work.round,
        hosted: !isLocal(target),
        wants: {
          auto,
          verify: Boolean(verify),
          push: Boolean(push),
          pullRequest,
          merge: Boolean(untilMerged),
          close,
        },
        has: {
          diagnosis: diagnosis !== undefined,
          plan: planText !== undefined || Boolean(continues),
          change: Boolean(commit) && (!verify || verification?.passed === true),
          push: pushed,
        },
        next: await nextSteps(store, work),
      };
    },
    /** Returns the words for it. */
    async notePhase(phase: Phase) {
      const work = await thisWork();
      if (!hasEnded(work.execution.state)) await amendWork(store, executionId(), { phase });
      return progressOf(phase, work);
    },
    warn: (warn: string) => amendWork(store, executionId(), { warn }),
    /** Returns the ID of a reminder to start, if there is one. */
    async storeNotice(status: Status, count?: number) {
      const work = await thisWork();
      return tell(store, work, noticeOf(work, status, count));
    },
    nextNeed: async () => needOf(await thisWork()),
    readResult: async () => resultOf((await thisWork()).details),
  };
}

export function hostActivities({ store }: Dependencies) {
  const thisWork = (): Promise<StoredWork> => readWork(store, executionId());
  const amend = (amendment: Amendment): Promise<void> => amendWork(store, executionId(), amendment);
  const proposalOf = async (version: number) => {
    const { proposal } = await readSession(store, sessionOf(executionId()));
    return proposal?.version === version ? proposal : undefined;
  };

  type OnTracker<T> = (tracker: Tracker, work: StoredWork) => Promise<T>;
  async function withTracker<T>(act: OnTracker<T>): Promise<T> {
    const work = await thisWork();
    return act(
      await openTracker(store, work.request.target, await readSecrets(store.home, executionId())),
      work,
    );
  }
  const onTracker = (act: OnTracker<unknown>) => orPause(() => withTracker(act).then(() => ({})));
  /** A look that fails is a warning, unless `isFinal` says otherwise: the next may succeed. */
  const watchTracker = async <T>(
    look: OnTracker<T | undefined>,
    isFinal = (_: OncelyError) => false,
  ): Promise<T> =>
    lookUntilFound((await readWorkSettings(store.home)).lookEveryMs, () =>
      withTracker(look).catch(async (error: unknown) => {
        if (!(error instanceof OncelyError) || isFinal(error)) throw error;
        await amend({ warn: `Could not look for news: ${error.message}` });
        return undefined;
      }),
    );

  /** For what changes the worktree or how far the change is. These activities have no ID of their own, so Temporal numbers them in order. */
  const inOrder = (change: (work: StoredWork) => Promise<Amendment | undefined>): Promise<void> =>
    withWorktreeLock(
      store,
      executionId(),
      { run: runId(), number: Number(activityInfo().activityId) },
      change,
    );

  async function stopFor(stop: Stop | undefined): Promise<{ stop?: Stop }> {
    if (stop?.merged) await amend({ merged: true });
    return { stop };
  }

  return {
    setUpWork: () =>
      onTracker(async (tracker, { execution, request, details }) => {
        if (details.brief === undefined) {
          const { number } = request.issue;
          const token = (await readSecrets(store.home, execution.id))[request.target];
          const signedUrls = async (): Promise<string[]> =>
            (await codeHostOf(tracker)?.signedUrls(number)) ?? [];
          await amend(await briefOf(store, execution.id, await tracker.get(number), token, signedUrls));
        }
        await inOrder(async (work) => {
          await createWorktree(store, work);
          return prepareWorktree(store, await thisWork());
        });
      }),

    // These two take and free a slot. Histories hold their names.
    takeTurn: () => takeSlot(store, executionId()),
    giveUpTurn: () => freeSlot(store, executionId()),
    storeStep: async (name: StepName, count: number) => storeStep(store, await thisWork(), name, count),
    resetWorktree: () => inOrder((work) => resetWorktree(store, work).then(() => undefined)),

    /** Records what the run used. Returns nothing unless it has to be made again. */
    async checkAgent(command: string, earlier: Setbacks) {
      const work = await thisWork();
      const run = await readAgentRun(store, command, agentOf(work, command) ?? work.request.agent);
      if (run.usage) await amend({ usages: { ...work.details.usages, [command]: run.usage } });
      const setback = setbackOf(run, command, earlier, Date.now());
      const resumesAt =
        setback?.kind === 'limit' ? new Date(Date.now() + setback.ms).toISOString() : undefined;
      if (setback) await amend({ takes: command, tell: setback.reason, resumesAt });
      return setback;
    },

    judgeSetup: (command: string) => inOrder((work) => judgeSetup(store, work, command)),
    keepDiagnosis: async (command: string) =>
      amend({ diagnosis: await answerIn(store, await thisWork(), command) }),
    commitChange: (command: string) => inOrder((work) => commitChange(store, work, command)),
    async judgeChange(command: string) {
      await inOrder((work) => judgeChange(store, work, command));
      return (await thisWork()).details.verification?.passed;
    },
    judgeReview: (command: string) => inOrder((work) => judgeReview(store, work, command)),
    updateBranch: () => inOrder((work) => updateBranch(store, work)),
    confirmPush: (command: string) => inOrder((work) => confirmPush(store, work, command)),

    async readPlans(command: string) {
      const plans = plansIn(await answerIn(store, await thisWork(), command));
      await vouchFor(store, sessionOf(executionId()), plans);
      return plans;
    },
    takeFirstPlan: (command: string) =>
      inOrder(async (work) => {
        const [text = ''] = plansIn(await answerIn(store, work, command));
        return chosen({ title: extractTitle(text), text });
      }),
    /** Asks the store, not a signal, which anybody could send. */
    async readChoice(version: number, command?: string) {
      const proposal = await proposalOf(version);
      if (proposal?.state === 'chosen' || proposal?.state === 'revise')
        await inOrder(async () => ({ ...answered(proposal), takes: command }));
      return proposal?.state ?? 'withdrawn';
    },
    postPlans: (version: number) =>
      onTracker(async (tracker, work) => {
        const proposal = await proposalOf(version);
        if (proposal?.state === 'waiting') await postPlans(tracker, work, proposal);
      }),
    /** Returns once a comment answers the plans, or the issue is closed. */
    awaitVerdict: (version: number) =>
      watchTracker(async (tracker, work): Promise<Verdict | undefined> => {
        const proposal = await proposalOf(version);
        if (proposal?.state !== 'waiting' || (await whyStop(store, tracker, work)))
          return { state: 'withdrawn', version };
        const answer = await answerInComments(tracker, work, proposal);
        if (answer?.verdict.comment) await vouchFor(store, sessionOf(executionId()), answer.verdict.comment);
        if (answer) await amend({ tell: `${answer.author} answered the plans in a comment` });
        return answer?.verdict;
      }),

    whyStop: () =>
      orPause(() => withTracker(async (tracker, work) => stopFor(await whyStop(store, tracker, work)))),
    /** Returns once `takeNews` has something to take. A token that is refused ends the wait, since a retry brings a new one. */
    awaitNews: () =>
      watchTracker(
        async (tracker, work) => {
          const { stop, feedback, behind } = await newsOf(store, tracker, work);
          return Boolean(stop || feedback.length > 0 || behind) || undefined;
        },
        ({ code }) => code !== 'work_failed',
      ),
    takeNews: () =>
      orPause(async () => {
        const news = await withTracker((tracker, work) => newsOf(store, tracker, work));
        await inOrder(async (work) => beginFollowUp(work, news));
        return stopFor(news.stop);
      }),

    /** Only the workflow of 0.1.0 gives a phase. */
    async postStatus(phase: Phase | undefined, status: string, count: number | string) {
      if (phase) await amend({ phase });
      return onTracker((tracker, work) => postStatus(tracker, work, status, count));
    },
    postDiagnosis: () => onTracker(postDiagnosis),
    postSummary: () => onTracker(postSummary),
    /** Asks in the same attempt, since the tracker's pauses can put hours between the push and this. */
    openUnlessStopped: () =>
      orPause(() =>
        withTracker(async (tracker, work) => {
          const stop = await whyStop(store, tracker, work);
          if (!stop) await inOrder((work) => openPullRequest(tracker, work));
          return stopFor(stop);
        }),
      ),
    answerFeedback: () => onTracker((tracker) => inOrder((work) => answerFeedback(tracker, work))),
    closeIssue: () =>
      onTracker(async (tracker, work) => {
        await tracker.close(writeOf(work, 'close'), work.request.issue.number);
        await amend({ closed: true, tell: 'The issue is closed' });
      }),
    clearMerged: () => onTracker((tracker, work) => clearMerged(store, tracker, work)),

    // These two are for the workflow of 0.1.0.
    openPullRequest: () => onTracker((tracker) => inOrder((work) => openPullRequest(tracker, work))),
    closeWork: async () => resultOf((await thisWork()).details),
  };
}
