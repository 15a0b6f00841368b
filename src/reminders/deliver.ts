/** Takes one occurrence to one channel through the once-only rule, and records how that ended. */

import { OncelyError } from '../contracts/errors.ts';
import type { DeliveryState } from '../contracts/reminder.ts';
import { type Dispatch, deliveryKey, effectKey, LATE_MS } from '../contracts/reminder-state.ts';
import { oneLine, shorten } from '../contracts/text.ts';
import { destinationOf, readReminder, type StoredReminder } from './admit.ts';
import { readStanding, type Standing, saveStanding } from '../store/deliveries.ts';
import { addToInbox } from '../store/inbox.ts';
import { claimKey, readEntry } from '../store/ledger.ts';
import { measure } from '../store/metrics.ts';
import { NotYet, once, Unconfirmed } from '../store/once.ts';
import { readSecrets } from '../home/secrets.ts';
import type { Store } from '../store/store.ts';
import { Busy, type Channel, type Message } from './channels/channel.ts';
import { openChannel } from './channels/open.ts';

type Ending = Pick<Standing, 'state' | 'reason'>;

/** With pauses that double from a second, a receiver has 15 seconds to come back. */
const MOST_REFUSALS = 5;
const LONGEST_PAUSE_MS = 3_600_000;

const DELIVERED: Ending = { state: 'delivered', reason: null };

/** Throws NotYet until the delivery has an end. */
export async function deliver(store: Store, id: string, given: Dispatch): Promise<DeliveryState> {
  const standing = await readStanding(store, id, given);
  if (standing.state !== 'scheduled') return standing.state;
  const reminder = await readReminder(store, id);
  let dispatch = given;
  const end = (ending: Ending): Promise<DeliveryState> =>
    conclude(store, reminder, dispatch, { ...standing, ...ending });
  const giveUp = async (reason: string): Promise<DeliveryState> =>
    end(await closeKey(store, id, effectKey(id, dispatch), reason));

  try {
    const channel = await channelOf(store, reminder, dispatch);
    // A receiver that may see a key twice must see the same message with it.
    if (Date.now() - dispatch.dueAt > LATE_MS && (channel.local || channel.receiver === 'blind'))
      dispatch = { ...dispatch, late: true };
    const attempt = async (): Promise<DeliveryState> => {
      const { result } = await once<Ending>(store, {
        key: effectKey(id, dispatch),
        author: id,
        receiver: channel.receiver,
        deadlineMs: channel.timeoutMs,
        async send(signal) {
          const outcome = await channel.send(messageOf(reminder, dispatch), signal);
          if (!outcome)
            measure('reminder_lateness', Date.now() - dispatch.dueAt, { receiver: channel.receiver });
          return outcome ? { state: 'failed', reason: outcome.failure } : DELIVERED;
        },
      });
      return end(result);
    };
    return await (channel.local ? store.atomically(attempt) : attempt());
  } catch (error) {
    if (error instanceof Unconfirmed) return end({ state: 'unconfirmed', reason: error.message });
    if (error instanceof OncelyError) return giveUp(error.message);
    if (!(error instanceof NotYet)) throw error;
    const reason = error.message;
    if (!(error instanceof Busy)) {
      await saveStanding(store, id, dispatch, { ...standing, reason, doubted: 1 });
      throw error;
    }
    const refusals = standing.refusals + 1;
    if (refusals >= MOST_REFUSALS || error.until > Date.now() + LONGEST_PAUSE_MS) return giveUp(reason);
    await saveStanding(store, id, dispatch, { ...standing, reason, refusals });
    throw new NotYet(reason, Math.max(error.until, Date.now() + 1000 * 2 ** standing.refusals));
  }
}

/**
 * A cancel claims the delivery's own key, so the ledger decides which of the two won.
 * Throws NotYet while a request may be on its way.
 */
export async function withdraw(store: Store, id: string, dispatch: Dispatch): Promise<DeliveryState> {
  const key = effectKey(id, dispatch);
  const reminder = await readReminder(store, id);
  const type = await destinationOf(store.home, reminder.request, dispatch.channel).then(
    (destination) => destination.type,
    () => undefined,
  );
  return store.atomically(async () => {
    const standing = await readStanding(store, id, dispatch);
    if (standing.state !== 'scheduled') return standing.state;
    // A tracker keeps its doubts under keys of its own.
    const doubted = (await readEntry(store, key)) || (type === 'issue' && standing.doubted);
    const { result } = await once<Ending>(store, {
      key,
      author: id,
      receiver: 'keyed',
      deadlineMs: 10_000,
      send: async () =>
        doubted
          ? { state: 'unconfirmed', reason: 'it was cancelled while a request had no answer' }
          : { state: 'cancelled', reason: null },
    });
    return conclude(store, reminder, dispatch, { ...standing, ...result });
  });
}

/** A refusal frees the key. The failure takes it, or an attempt that wakes up late would still send. */
async function closeKey(store: Store, id: string, key: string, reason: string): Promise<Ending> {
  const failed: Ending = { state: 'failed', reason };
  const entry = { key, owner: id, author: id, sends: 0, lease_until: 0, result: JSON.stringify(failed) };
  if (await claimKey(store, entry, undefined)) return failed;
  // An earlier attempt may have got through, whatever stopped this one.
  const result = (await readEntry(store, key))?.result;
  return result ? JSON.parse(result) : { state: 'unconfirmed', reason };
}

async function channelOf(
  store: Store,
  { execution, request }: StoredReminder,
  dispatch: Dispatch,
): Promise<Channel> {
  const destination = await destinationOf(store.home, request, dispatch.channel);
  const secrets = destination.type === 'inbox' ? {} : await readSecrets(store.home, execution.id);
  return openChannel(destination, { store, secrets });
}

function messageOf(
  { execution: { id }, request: { text, session } }: StoredReminder,
  dispatch: Dispatch,
): Message {
  const { dueAt, late, missed } = dispatch;
  return {
    key: deliveryKey(id, dispatch),
    reminder: id,
    session,
    text,
    dueAt: new Date(dueAt).toISOString(),
    late,
    missed,
  };
}

function conclude(
  store: Store,
  reminder: StoredReminder,
  dispatch: Dispatch,
  standing: Standing,
): Promise<DeliveryState> {
  const { id } = reminder.execution;
  const { state, reason } = standing;
  return store.atomically(async () => {
    if (!(await saveStanding(store, id, dispatch, standing)))
      return (await readStanding(store, id, dispatch)).state;
    if (state !== 'failed' && state !== 'unconfirmed') return state;
    const what = `The delivery of "${shorten(oneLine(reminder.request.text), 200)}" to ${dispatch.channel}`;
    const how = state === 'failed' ? 'failed' : 'is unconfirmed, and may have arrived';
    await addToInbox(store, {
      ...messageOf(reminder, dispatch),
      key: `${effectKey(id, dispatch)}:${state}`,
      kind: 'report',
      text: `${what} ${how}: ${reason?.replace(/\.$/, '')}. Send it again with: oncely retry ${id}`,
      deliveredAt: new Date().toISOString(),
    });
    return state;
  });
}
