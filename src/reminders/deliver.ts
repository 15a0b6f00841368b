/**
 * Delivers a due reminder to one channel, such as a webhook, at most once, and records the result. Each delivery has a
 * unique key. Before an attempt sends, `once` reserves that key in the database, and afterwards it stores the result
 * under the key. A key that nobody has reserved is called "free".
 */

import { OncelyError } from '../contracts/errors.ts';
import { FAULT_TRIES, isFault, lastingFault } from '../contracts/faults.ts';
import type { DeliveryState } from '../contracts/reminder.ts';
import { type DueDelivery, deliveryKey, effectKey, LATE_MS } from '../contracts/reminder-state.ts';
import { oneLine, shorten } from '../contracts/text.ts';
import { readSecrets } from '../home/secrets.ts';
import { type DeliveryStatus, readDeliveryStatus, saveDeliveryStatus } from '../store/deliveries.ts';
import { addToInbox } from '../store/inbox.ts';
import { claimKey, readEntry } from '../store/ledger.ts';
import { measure } from '../store/metrics.ts';
import { NotYet, once, Unconfirmed } from '../store/once.ts';
import type { Store } from '../store/store.ts';
import { readReminder, resolveDestination, type StoredReminder } from './admit.ts';
import { Busy, type Channel, type Message } from './channels/channel.ts';
import { openChannel } from './channels/open.ts';
import { adviceFor } from './outcome.ts';

type DeliveryResult = Pick<DeliveryStatus, 'state' | 'reason'>;

/** How many times a busy receiver is tried. The pauses double from one second, which gives it 15 seconds in all. */
const MOST_REFUSALS = 5;
const LONGEST_PAUSE_MS = 3_600_000;

const DELIVERED: DeliveryResult = { state: 'delivered', reason: null };
const CANCELLED: DeliveryResult = { state: 'cancelled', reason: null };

/**
 * Makes one attempt at a delivery, and returns its final state. It throws NotYet if the delivery must be tried again.
 * `tries` is the number of this attempt, from 1.
 */
export async function deliver(
  store: Store,
  id: string,
  given: DueDelivery,
  tries = 1,
): Promise<DeliveryState> {
  const status = await readDeliveryStatus(store, id, given);
  if (status.state !== 'scheduled') return status.state;
  const reminder = await readReminder(store, id);
  let delivery = given;
  const end = (ending: DeliveryResult): Promise<DeliveryState> =>
    conclude(store, reminder, delivery, { ...status, ...ending });
  const giveUp = async (reason: string): Promise<DeliveryState> =>
    end(await closeKey(store, id, effectKey(id, delivery), reason));

  try {
    const channel = await openDeliveryChannel(store, reminder, delivery);
    // The message is marked as late here only if the channel never sends it twice. On other channels the message may
    // be a repeat, and a repeat must be identical to the first message.
    if (Date.now() - delivery.dueAt > LATE_MS && (channel.local || channel.receiver === 'blind'))
      delivery = { ...delivery, late: true };
    // This row is saved before sending, so that a workflow that is restarted without its history knows that the
    // delivery began.
    if (!channel.local) await saveDeliveryStatus(store, id, delivery, status);
    const attempt = async (): Promise<DeliveryState> => {
      const { result } = await once<DeliveryResult>(store, {
        key: effectKey(id, delivery),
        author: id,
        receiver: channel.receiver,
        deadlineMs: channel.timeoutMs,
        async send(signal) {
          const outcome = await channel.send(buildMessage(reminder, delivery), signal);
          if (!outcome)
            measure('reminder_lateness', Date.now() - delivery.dueAt, { receiver: channel.receiver });
          return outcome ? { state: 'failed', reason: outcome.failure } : DELIVERED;
        },
      });
      return end(result);
    };
    return await (channel.local ? store.atomically(attempt) : attempt());
  } catch (error) {
    if (error instanceof Unconfirmed) return end({ state: 'unconfirmed', reason: error.message });
    if (error instanceof OncelyError) return giveUp(error.message);
    if (isFault(error) && tries >= FAULT_TRIES) return giveUp(lastingFault(error).message);
    if (!(error instanceof NotYet)) throw error;
    const reason = error.message;
    if (!(error instanceof Busy)) {
      await saveDeliveryStatus(store, id, delivery, { ...status, reason, doubted: 1 });
      throw error;
    }
    const refusals = status.refusals + 1;
    if (refusals >= MOST_REFUSALS || error.until > Date.now() + LONGEST_PAUSE_MS) return giveUp(reason);
    await saveDeliveryStatus(store, id, delivery, { ...status, reason, refusals });
    throw new NotYet(reason, Math.max(error.until, Date.now() + 1000 * 2 ** status.refusals));
  }
}

/**
 * Cancels a delivery. Both the cancel and the send try to reserve the delivery's key, so exactly one of them wins.
 * This throws NotYet while a send may still be in flight.
 */
export async function withdraw(store: Store, id: string, delivery: DueDelivery): Promise<DeliveryState> {
  const key = effectKey(id, delivery);
  const reminder = await readReminder(store, id);
  const type = await resolveDestination(store.home, reminder.request, delivery.channel).then(
    (destination) => destination.type,
    () => undefined,
  );
  return store.atomically(async () => {
    const status = await readDeliveryStatus(store, id, delivery);
    if (status.state !== 'scheduled') return status.state;
    // The delivery is recorded as cancelled, unless it is an issue comment that may already have been posted. Comments
    // are recorded under a different key, so this key being free does not prove that nothing was posted.
    if (!(type === 'issue' && status.doubted)) await takeFreeKey(store, id, key, CANCELLED);
    const { result } = await once<DeliveryResult>(store, {
      key,
      author: id,
      receiver: 'keyed',
      deadlineMs: 10_000,
      send: async () => ({ state: 'unconfirmed', reason: 'it was cancelled while a request had no answer' }),
    });
    return conclude(store, reminder, delivery, { ...status, ...result });
  });
}

/**
 * Marks the delivery as failed for good. Without this record, an attempt that is running late could still send the
 * message after the user was told that it failed.
 */
async function closeKey(store: Store, id: string, key: string, reason: string): Promise<DeliveryResult> {
  await takeFreeKey(store, id, key, { state: 'failed', reason });
  // If an earlier attempt has reserved the key, that attempt's result is returned. If there is no stored result, the
  // message may or may not have been delivered.
  const result = (await readEntry(store, key))?.result;
  return result ? JSON.parse(result) : { state: 'unconfirmed', reason };
}

/** Stores `result` under the key, unless an attempt has already reserved the key. */
async function takeFreeKey(store: Store, id: string, key: string, result: DeliveryResult): Promise<void> {
  const entry = { key, owner: id, author: id, sends: 0, lease_until: 0, result: JSON.stringify(result) };
  await claimKey(store, entry, undefined);
}

async function openDeliveryChannel(
  store: Store,
  { execution, request }: StoredReminder,
  delivery: DueDelivery,
): Promise<Channel> {
  const destination = await resolveDestination(store.home, request, delivery.channel);
  const secrets = destination.type === 'inbox' ? {} : await readSecrets(store.home, execution.id);
  return openChannel(destination, { store, secrets });
}

function buildMessage(
  { execution: { id }, request: { text, untrusted, session } }: StoredReminder,
  delivery: DueDelivery,
): Message {
  const { dueAt, late, missed } = delivery;
  return {
    key: deliveryKey(id, delivery),
    reminder: id,
    session,
    text,
    untrusted,
    dueAt: new Date(dueAt).toISOString(),
    late,
    missed,
  };
}

function conclude(
  store: Store,
  reminder: StoredReminder,
  delivery: DueDelivery,
  status: DeliveryStatus,
): Promise<DeliveryState> {
  const { id } = reminder.execution;
  const { state, reason } = status;
  return store.atomically(async () => {
    if (!(await saveDeliveryStatus(store, id, delivery, status)))
      return (await readDeliveryStatus(store, id, delivery)).state;
    if (state !== 'failed' && state !== 'unconfirmed') return state;
    const what = `The delivery of "${shorten(oneLine(reminder.request.text), 200)}" to ${delivery.channel}`;
    const how = state === 'failed' ? 'failed' : 'is unconfirmed, and may have arrived';
    await addToInbox(store, {
      ...buildMessage(reminder, delivery),
      key: `${effectKey(id, delivery)}:${state}`,
      kind: 'report',
      text: `${what} ${how}: ${reason?.replace(/\.$/, '')}. ${adviceFor(id, state === 'unconfirmed')}`,
      deliveredAt: new Date().toISOString(),
    });
    return state;
  });
}
