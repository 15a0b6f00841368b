import {
  CancellationScope,
  condition,
  proxyLocalActivities,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import type { Pause } from '../activities/pause.ts';
import type { WorkActivities, WorkHostActivities } from '../activities/work.ts';
import { problemOf } from '../contracts/errors.ts';
import { LOCAL } from './options.ts';
import { report } from './report.ts';

const { warn } = proxyLocalActivities<WorkActivities>(LOCAL);

type Post = () => Promise<object | { pause: Pause }>;

/** A tracker that is down must not keep a work from ending. */
const LAST_POSTS_MS = 30_000;

/** Sends posts in order, beside the work. One that the tracker refuses is a warning, and its pauses hold up nothing else. */
class Lane {
  readonly waiting: [what: string, post: Post][] = [];
  busy = false;
  pause: (Pause & { until: number }) | undefined;

  add(what: string, post: Post): void {
    this.waiting.push([what, post]);
    if (!this.busy) void CancellationScope.nonCancellable(() => this.#drain());
  }

  async #drain(): Promise<void> {
    this.busy = true;
    for (let next = this.waiting.shift(); next; next = this.waiting.shift()) {
      const [what, post] = next;
      await this.#send(post)
        .catch((error: unknown) => warn(`Could not ${what}: ${problemOf(error).message}`))
        .catch(() => {});
    }
    this.busy = false;
  }

  async #send(post: Post): Promise<void> {
    for (let result = await post(); 'pause' in result; result = await post()) {
      this.pause = { ...result.pause, until: Date.now() + result.pause.ms };
      await sleep(result.pause.ms, { summary: result.pause.reason });
      this.pause = undefined;
    }
  }
}

/** What a work tells its issue. */
export class WorkPosts {
  readonly #host: WorkHostActivities;
  readonly #statuses = new Lane();
  readonly #others = new Lane();
  #count = 0;

  constructor(host: WorkHostActivities) {
    this.#host = host;
  }

  /** It replaces a status that is not on its way yet. */
  status(words: string): void {
    const count = `${workflowInfo().runId}/${++this.#count}`;
    this.#statuses.waiting.length = 0;
    this.#statuses.add('post the status', () => this.#host.postStatus(words, count));
  }

  comment(kind: 'diagnosis' | 'summary'): void {
    this.send(`post the ${kind}`, kind === 'summary' ? this.#host.postSummary : this.#host.postDiagnosis);
  }

  /** `what` ends the sentence "Could not …". */
  send(what: string, post: Post): void {
    this.#others.add(what, post);
  }

  /** Waits for all but the status, for however long the tracker asks. */
  async sent(): Promise<void> {
    const lane = this.#others;
    while (lane.busy) {
      const { pause } = lane;
      if (pause) await report({ state: 'running', progress: pause.reason });
      await condition(() => !lane.busy || lane.pause !== pause);
    }
  }

  /** Gives what is still on its way a moment. */
  async close(): Promise<void> {
    const deadline = Date.now() + LAST_POSTS_MS;
    const isOver = ({ busy, pause }: Lane): boolean => !busy || (pause?.until ?? 0) > deadline;
    await condition(() => isOver(this.#statuses) && isOver(this.#others), LAST_POSTS_MS);
  }
}
