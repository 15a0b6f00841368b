import { CancellationScope, condition, defineUpdate, setHandler, workflowInfo } from '@temporalio/workflow';
import type { IssueRunActivities } from '../activities/issue-run.ts';
import { ISSUE_RUN } from '../contracts/issue-run.ts';
import { literal } from '../contracts/text.ts';
import { refusal, report } from './report.ts';

const approve = defineUpdate<void, [decisions?: unknown]>(ISSUE_RUN.approve);
const reject = defineUpdate(ISSUE_RUN.reject);

/**
 * Handles the `approve` and `reject` updates of the `oncely file` workflow. Each time the workflow asks the user for a
 * review, it accepts one such update.
 */
export class Review {
  /**
   * The stage is `early` while the workflow has not asked for a review yet. An update that arrives then is held until
   * the workflow either asks, or goes on without a review.
   */
  #stage: 'early' | 'asking' | 'answering' | 'over' = 'early';
  #approved = false;

  readonly #apply: IssueRunActivities['applyReview'];

  constructor(apply: IssueRunActivities['applyReview']) {
    this.#apply = apply;
    const validator = (_decisions?: unknown): void => {
      if (this.#stage === 'over' || this.#stage === 'answering') throw this.#notAsking();
    };
    setHandler(approve, (decisions) => this.#answer(true, decisions), {
      validator,
      description: 'File the findings. Optional input: a list such as [{"finding": 2, "action": "skip"}].',
    });
    setHandler(reject, () => this.#answer(false), {
      validator: () => validator(),
      description: 'Skip what is not filed yet.',
    });
  }

  async ask(progress: string, preview: string): Promise<boolean> {
    this.#stage = 'early';
    const how = `Open **More Actions**, **Send an Update**, and choose **approve** or **reject**. In a terminal: oncely review ${literal(workflowInfo().workflowId)}`;
    await report({ state: 'waiting', progress }, `${how}\n\n${preview}`);
    this.#stage = 'asking';
    await condition(() => this.#stage === 'over');
    return this.#approved;
  }

  end(): void {
    this.#stage = 'over';
  }

  #answer(approved: boolean, decisions?: unknown): Promise<void> {
    return CancellationScope.nonCancellable(async () => {
      await condition(() => this.#stage !== 'early');
      if (this.#stage !== 'asking') throw this.#notAsking();
      this.#stage = 'answering';
      try {
        await this.#apply(approved, decisions);
      } catch (error) {
        if (this.#stage === 'answering') this.#stage = 'asking';
        throw error;
      }
      await report({ state: 'running', progress: approved ? 'approved' : 'rejected' });
      this.#approved = approved;
      this.end();
    });
  }

  #notAsking(): Error {
    return refusal('wrong_state', 'This run is not waiting for a review.');
  }
}
