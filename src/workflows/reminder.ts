import {
  allHandlersFinished,
  condition,
  continueAsNew,
  defineUpdate,
  proxyLocalActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Admitted, ReminderActivities } from '../activities/reminder.ts';
import { parseDuration } from '../contracts/duration.ts';
import type { State } from '../contracts/execution.ts';
import { REMINDER, type ReminderInput } from '../contracts/reminder.ts';
import {
  fire,
  LATE_MS,
  LEAD_MS,
  type Occurrence,
  pause,
  type ReminderState,
  resume,
  snooze,
  toReminderStatus,
} from '../contracts/reminder-state.ts';
import { confirmCancel, withDeferredCancel } from './cancellation.ts';
import { LOCAL } from './options.ts';
import { Outbox } from './reminder-outbox.ts';
import { refusal, report } from './report.ts';
import { UpdateQueue, validate } from './update-queue.ts';

const { admitReminder, findOccurrence, reopenDeliveries, closeReminder } =
  proxyLocalActivities<ReminderActivities>(LOCAL);

/**
 * After this many events, the workflow restarts with an empty history (Temporal's "continue-as-new"). A long history
 * would delay the reminder, because the worker may have to replay it first.
 */
const LONGEST_HISTORY = 500;

const parseSnooze = (duration?: string): number => parseDuration(String(duration || '10m'));
const ended = (): Error => refusal('not_found', 'This reminder has ended.');
const timeUntil = (dueAt: number): number => dueAt - LEAD_MS - Date.now();

/**
 * The reminder workflow. Each time the reminder is due, the workflow sends the text once to each channel, such as the
 * inbox or a webhook. If the input is empty, the workflow continues from the state in the database.
 */
export async function reminder(input: ReminderInput | Record<string, never> = {}): Promise<{ state: State }> {
  const updates = new UpdateQueue();
  let run: ReminderLoop | undefined;
  const change = (how: (run: ReminderLoop) => void | Promise<void>): Promise<void> =>
    updates.ask(async () => {
      if (!run || run.over) throw ended();
      await how(run);
      await run.save();
    });
  // Lets a validator refuse an update that does not fit the reminder's state. The callback `tryOut` applies the update
  // as a trial, and throws on a mismatch. The state is unknown while the reminder is loading or an earlier update is
  // unfinished. The trial is then skipped, and the update's handler makes the check instead.
  const checkState = (tryOut?: (state: ReminderState) => unknown): void =>
    validate(() => {
      if (run?.over) throw ended();
      if (run && allHandlersFinished()) tryOut?.(run.state);
    });
  setHandler(
    defineUpdate<void, [duration?: string]>(REMINDER.snooze),
    (duration?: string) => change((run) => run.snooze(parseSnooze(duration))),
    {
      description: 'Put it off, or bring it back. Input: a duration such as "10m".',
      validator(duration?: string) {
        validate(() => parseSnooze(duration));
        checkState((state) => snooze(state, 0, 0));
      },
    },
  );
  setHandler(defineUpdate(REMINDER.pause), () => change((run) => run.pause()), {
    validator: () => checkState(pause),
  });
  setHandler(defineUpdate(REMINDER.resume), () => change((run) => run.resume()), {
    validator: () => checkState(),
  });
  setHandler(defineUpdate(REMINDER.retry), () => change((run) => run.retry()), {
    description: 'Send again what failed or is unconfirmed.',
    validator: () => checkState(),
  });

  const state = await withDeferredCancel(async (cancelled) => {
    const admitted = await admitReminder(input);
    if (!admitted.ended) run = new ReminderLoop(admitted);
    const state = admitted.ended ?? (await run?.follow(updates, cancelled));
    while (!allHandlersFinished()) {
      await updates.takeOne();
      await condition(() => updates.waiting || allHandlersFinished());
    }
    return state;
  });
  if (state === 'cancelled') await confirmCancel();
  return state ? { state } : continueAsNew<typeof reminder>({});
}

class ReminderLoop {
  over = false;
  state: ReminderState;
  readonly #admitted: Admitted;
  readonly #outbox: Outbox;

  constructor(admitted: Admitted) {
    this.#admitted = admitted;
    this.state = admitted.course;
    this.#outbox = new Outbox(admitted.host);
  }

  /**
   * Runs until the reminder ends, and returns its final state. It returns undefined when the workflow should continue
   * as new.
   */
  async follow(updates: UpdateQueue, cancelled: () => boolean): Promise<State | undefined> {
    const outbox = this.#outbox;
    for (const delivery of this.state.sending) outbox.send(delivery);
    await this.save();
    while (!cancelled()) {
      await condition(() => updates.waiting || allHandlersFinished());
      const { next, paused } = this.state;
      const { retrying, full } = outbox;
      const woken = (): boolean =>
        cancelled() || updates.waiting || retrying !== outbox.retrying || full !== outbox.full;

      if (updates.waiting) await updates.takeOne();
      else if (next === null && outbox.empty) break;
      else if (workflowInfo().historyLength > LONGEST_HISTORY) {
        await this.save();
        // A cancel or an update that arrived during the save would be lost by continuing as new, so it is handled
        // first.
        if (!woken()) return undefined;
      } else if (next === null || paused || full)
        await condition(() => woken() || (next === null && outbox.empty));
      else await this.#awaitOccurrence(next, woken);
      if (retrying && !outbox.retrying && this.state.next !== null) await this.save();
    }
    this.over = true;
    const stopped = (await outbox.withdraw()) || this.state.next !== null;
    const status = await closeReminder(stopped);
    await report({ ...status, details: { ...this.state, next: null, paused: false, sending: [] } });
    return status.state;
  }

  async #awaitOccurrence(next: number, woken: () => boolean): Promise<void> {
    // The due time is looked up before the timer starts, so that the delivery can start as soon as the timer fires.
    let occurrence = await this.#occurrence(next);
    if (timeUntil(next) > 0) await condition(woken, timeUntil(next));
    if (woken()) return;
    if (occurrence.following !== null && occurrence.following <= Date.now())
      occurrence = await this.#occurrence(next);
    const { dueAt, missed } = occurrence;
    const late = missed > 0 || Date.now() - dueAt > LATE_MS;
    for (const channel of this.#admitted.channels)
      this.#outbox.send({ channel, dueAt, late, missed, round: 0 });
    this.state = fire(this.state, occurrence, this.#admitted.count);
    // Saving is a local activity, which would delay the deliveries that were just scheduled. So the state is saved
    // after they finish, or after a second at most.
    if (this.state.next === null) return;
    await condition(
      () => this.#outbox.empty || woken(),
      Math.max(Math.min(timeUntil(this.state.next), 1000), 1),
    );
    await this.save();
  }

  get #recurs(): boolean {
    const { recurring, count = Infinity } = this.#admitted;
    return recurring && this.state.fired < count;
  }

  async #occurrence(next: number): Promise<Occurrence> {
    return this.#recurs ? findOccurrence(next, Date.now()) : { dueAt: next, missed: 0, following: null };
  }

  snooze(ms: number): void {
    this.state = snooze(this.state, Date.now(), ms);
  }

  async pause(): Promise<void> {
    this.state = pause(this.state);
    // Deliveries in flight get a moment to finish, so that none arrives after the user is told that the reminder is
    // paused.
    if (!this.#outbox.empty) await condition(() => this.#outbox.empty, 3 * LEAD_MS);
  }

  async resume(): Promise<void> {
    const { next } = this.state;
    const latest = this.#recurs && next !== null ? await this.#occurrence(next) : undefined;
    this.state = resume(this.state, Date.now(), latest);
  }

  async retry(): Promise<void> {
    const deliveries = await reopenDeliveries();
    if (deliveries.length === 0) throw refusal('wrong_state', 'No delivery failed or is unconfirmed.');
    for (const delivery of deliveries) this.#outbox.send(delivery);
  }

  save(): Promise<void> {
    return report(toReminderStatus({ ...this.state, sending: this.#outbox.sending }));
  }
}
