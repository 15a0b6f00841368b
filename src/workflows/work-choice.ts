import {
  CancellationScope,
  condition,
  defineSignal,
  proxyActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { PlanActivities } from '../activities/plan.ts';
import type { WorkHostActivities, WorkSetup } from '../activities/work.ts';
import { PLAN } from '../contracts/plan.ts';
import { literal } from '../contracts/text.ts';
import { REPEATABLE } from './options.ts';
import type { WorkPosts } from './work-posts.ts';

const planAnswered = defineSignal(PLAN.answered);

const { answerProposal, withdrawProposal } = proxyActivities<PlanActivities>(REPEATABLE);

/**
 * Offers the agent's plans to the user, both through `oncely review` and in a comment on the issue, and waits until
 * somebody answers in either place.
 */
export class WorkChoice {
  /** The text that tells a user of Temporal's Web UI how to answer. */
  readonly instructions: string;
  readonly #setup: WorkSetup;
  readonly #host: WorkHostActivities;
  readonly #posts: WorkPosts;
  /** The version of the proposal that waits for an answer. */
  #waiting: number | undefined;
  #woken = false;

  constructor(setup: WorkSetup, host: WorkHostActivities, posts: WorkPosts) {
    this.#setup = setup;
    this.#host = host;
    this.#posts = posts;
    this.instructions = `Read and choose them in the **plan** workflow of session "${literal(setup.session)}". In a terminal: oncely review ${literal(workflowInfo().workflowId)}`;
    setHandler(planAnswered, () => {
      this.#woken = true;
    });
  }

  /**
   * Proposes the plans that the agent wrote, and returns the proposal's version. `command` is the ID of the agent's
   * run, whose output holds the plans.
   */
  async propose(command: string): Promise<number | undefined> {
    const { session, remindEvery, remindTo: to } = this.#setup;
    const plans = await this.#host.readPlans(command);
    // With a fixed activity ID, a workflow that starts again gets the same proposal instead of making a second one.
    const { proposePlans } = proxyActivities<PlanActivities>({
      ...REPEATABLE,
      activityId: `propose ${command}`,
    });
    const { proposal } = await CancellationScope.nonCancellable(() =>
      proposePlans(session, { plans, remindEvery, to }),
    );
    this.#waiting = proposal?.version;
    return this.#waiting;
  }

  async awaitAnswer(version: number): Promise<void> {
    const { session, hosted } = this.#setup;
    const polling = new CancellationScope();
    this.#waiting = version;
    if (hosted) {
      this.#posts.send('post the plans', () => this.#host.postPlans(version));
      // If polling the issue for comments fails, the plans can still be answered in every other way.
      polling
        .run(async () => answerProposal(session, await this.#host.awaitVerdict(version)))
        .catch(() => {});
    }
    try {
      for (this.#woken = false; !(await this.#host.isAnswered(version)); this.#woken = false)
        await condition(() => this.#woken);
      this.#waiting = undefined;
    } finally {
      polling.cancel();
    }
  }

  /**
   * Withdraws the plans if nobody has answered them, so that the user gets no more reminders about them after the
   * `oncely work` job has ended.
   */
  async withdraw(): Promise<void> {
    if (this.#waiting !== undefined)
      await withdrawProposal(this.#setup.session, this.#waiting).catch(() => {});
  }
}
