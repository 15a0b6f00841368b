import { CancellationScope, isCancellation, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { ReminderActivities } from '../activities/reminder.ts';
import { type DueDelivery, effectKey, type HostChannels } from '../contracts/reminder-state.ts';
import { ON_HOST, REPEATABLE } from './options.ts';

/** The maximum number of deliveries in flight at once. Temporal allows a workflow 2,000 pending activities. */
const CAPACITY = 500;

const step = (activityId: string, summary: string, taskQueue?: string): ReminderActivities =>
  proxyActivities({
    ...(taskQueue ? ON_HOST : REPEATABLE),
    taskQueue,
    activityId,
    summary,
    cancellationType: 'TRY_CANCEL',
  });

/**
 * Tracks a reminder's deliveries in flight. Each is a separate activity, so a slow channel does not delay the others.
 */
export class Outbox {
  readonly #open = new Map<string, { delivery: DueDelivery; scope: CancellationScope }>();
  readonly #host: HostChannels | undefined;
  #failure: unknown;

  constructor(host: HostChannels | undefined) {
    this.#host = host;
  }

  get sending(): DueDelivery[] {
    if (this.#failure) throw this.#failure;
    return [...this.#open.values()].map(({ delivery }) => delivery);
  }

  get empty(): boolean {
    return this.#open.size === 0;
  }

  get full(): boolean {
    return this.#open.size >= CAPACITY;
  }

  get retrying(): boolean {
    return [...this.#open.values()].some(({ delivery }) => delivery.round > 0);
  }

  send(delivery: DueDelivery): void {
    const key = effectKey(workflowInfo().workflowId, delivery);
    if (this.#open.has(key)) return;
    const scope = new CancellationScope();
    this.#open.set(key, { delivery, scope });
    const queue = this.#host?.channels.includes(delivery.channel) ? this.#host.queue : undefined;
    void scope
      .run(() => step(key, `to ${delivery.channel}`, queue).deliver(delivery))
      .catch((error: unknown) => {
        if (!isCancellation(error)) this.#failure = error;
      })
      .finally(() => this.#open.delete(key));
  }

  /**
   * Cancels the deliveries that have not been sent, and waits for the others to finish. It returns whether any was
   * cancelled.
   */
  async withdraw(): Promise<boolean> {
    if (this.#failure) throw this.#failure;
    const states = await Promise.all(
      [...this.#open].map(([key, { delivery, scope }]) => {
        scope.cancel();
        return step(`${key}/withdraw`, `withdraw from ${delivery.channel}`).withdrawDelivery(delivery);
      }),
    );
    return states.includes('cancelled');
  }
}
