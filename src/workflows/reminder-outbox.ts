import { CancellationScope, isCancellation, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { ReminderActivities } from '../activities/reminder.ts';
import { type Dispatch, effectKey, type HostChannels } from '../contracts/reminder-state.ts';
import { ON_HOST, REPEATABLE } from './options.ts';

/** Temporal allows a workflow 2,000 pending activities. */
const CAPACITY = 500;

const step = (activityId: string, summary: string, taskQueue?: string): ReminderActivities =>
  proxyActivities({
    ...(taskQueue ? ON_HOST : REPEATABLE),
    taskQueue,
    activityId,
    summary,
    cancellationType: 'TRY_CANCEL',
  });

/** A reminder's deliveries in flight. Each is an activity of its own, and none waits for another. */
export class Outbox {
  readonly #open = new Map<string, { dispatch: Dispatch; scope: CancellationScope }>();
  readonly #host: HostChannels | undefined;
  #failure: unknown;

  constructor(host: HostChannels | undefined) {
    this.#host = host;
  }

  get sending(): Dispatch[] {
    if (this.#failure) throw this.#failure;
    return [...this.#open.values()].map(({ dispatch }) => dispatch);
  }

  get empty(): boolean {
    return this.#open.size === 0;
  }

  get full(): boolean {
    return this.#open.size >= CAPACITY;
  }

  get retrying(): boolean {
    return [...this.#open.values()].some(({ dispatch }) => dispatch.round > 0);
  }

  send(dispatch: Dispatch): void {
    const key = effectKey(workflowInfo().workflowId, dispatch);
    if (this.#open.has(key)) return;
    const scope = new CancellationScope();
    this.#open.set(key, { dispatch, scope });
    const queue = this.#host?.channels.includes(dispatch.channel) ? this.#host.queue : undefined;
    void scope
      .run(() => step(key, `to ${dispatch.channel}`, queue).deliver(dispatch))
      .catch((error: unknown) => {
        if (!isCancellation(error)) this.#failure = error;
      })
      .finally(() => this.#open.delete(key));
  }

  /** Stops what has not been sent, and waits for what has. Returns whether it stopped anything. */
  async withdraw(): Promise<boolean> {
    if (this.#failure) throw this.#failure;
    const states = await Promise.all(
      [...this.#open].map(([key, { dispatch, scope }]) => {
        scope.cancel();
        return step(`${key}/withdraw`, `withdraw from ${dispatch.channel}`).withdrawDelivery(dispatch);
      }),
    );
    return states.includes('cancelled');
  }
}
