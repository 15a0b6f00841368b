import { setTimeout as sleep } from 'node:timers/promises';
import { parseDuration } from '../contracts/duration.ts';
import { badInput, type OncelyError, tolerate, wrongState } from '../contracts/errors.ts';
import { hasEnded } from '../contracts/execution.ts';
import { type InboxEntry, REMINDER, type Reminder } from '../contracts/reminder.ts';
import { type ReminderState, snooze } from '../contracts/reminder-state.ts';
import { adviseAtLogin } from '../engine/at-login.ts';
import { addSecrets, type Secrets } from '../home/secrets.ts';
import { draftReminder, readReminder, type StoredReminder } from '../reminders/admit.ts';
import {
  collectSecrets,
  findHostChannels,
  ownDestinations,
  type RemindOptions,
} from '../reminders/options.ts';
import { computeFinalStatus } from '../reminders/outcome.ts';
import { recurs } from '../reminders/schedule/schedule.ts';
import { confirmDeliveries, readDeliveries, reopenDeliveries } from '../store/deliveries.ts';
import { addExecution, idFor, saveDetails } from '../store/executions.ts';
import { readInbox } from '../store/inbox.ts';
import { saveStatus } from '../store/statuses.ts';
import type { Backend } from './backend.ts';
import type { KindHandler } from './kind.ts';
import {
  launch,
  openUpToDateStore,
  readChecked,
  relaunch,
  updateWorkflow,
  wakeForLiveWork,
} from './lifecycle.ts';
import { waitFor } from './wait.ts';

export interface InboxOptions {
  /** Returns only the entries for this agent session. Default: all entries. */
  session?: string;
}

export interface ReminderVerbs {
  /** Sets a reminder, and returns once it is scheduled. */
  remind(options: RemindOptions): Promise<Reminder>;
  /** Delays a reminder that has not fired yet, or repeats one that has. Default: by 10 minutes. */
  snooze(id: string, duration?: string): Promise<Reminder>;
  /**
   * Returns the inbox's entries, oldest first, without removing them. `latest` limits the result to that many of the
   * newest.
   */
  inbox(options?: InboxOptions & { latest?: number }): Promise<InboxEntry[]>;
  /** Yields the inbox's entries, and then each new one as it arrives, until `signal` aborts. */
  followInbox(options?: InboxOptions & { signal?: AbortSignal }): AsyncIterable<InboxEntry>;
}

const TIMES_SHOWN = 3;
const FOLLOW_MS = 200;

function verbs(backend: Backend): ReminderVerbs {
  return {
    async remind(options) {
      const id = idFor(options.id);
      const store = await backend.store();
      const draft = await draftReminder(store, id, options, await ownDestinations(store, backend, options));
      const secrets = draft && (await collectSecrets(backend, draft.request));
      const { embedded } = await backend.engine();
      if (draft && secrets) {
        if (store.shared) draft.request.host = await findHostChannels(backend, draft.request);
        // Both are saved in one transaction, so that the reminder cannot start before its secrets are saved.
        await store.atomically(async () => {
          if (await addExecution(store, draft)) await addSecrets(backend.home, id, secrets);
        });
      }
      await launch(backend, id, { detach: true });
      if (embedded) adviseAtLogin(backend.home, backend.notify);
      return present(backend, id);
    },

    async snooze(id, duration = '10m') {
      const ms = parseDuration(duration);
      const ended = await sendUpdate(backend, id, REMINDER.snooze, duration);
      if (ended) {
        await reopen(backend, ended, async () => snooze(ended.details, Date.now(), ms));
        await waitFor(backend, id, {}, ({ state }) => state !== 'running');
      }
      return present(backend, id);
    },

    async inbox({ session, latest } = {}) {
      const found = await readInbox(await openUpToDateStore(backend), {
        session,
        limit: latest,
        fromEnd: true,
      });
      return found.map(({ entry }) => entry);
    },

    async *followInbox({ session: name, signal } = {}) {
      await wakeForLiveWork(backend);
      const store = await backend.store();
      for (let after = 0; !signal?.aborted; await sleep(FOLLOW_MS)) {
        for (const { position, entry } of await readInbox(store, { session: name, after })) {
          after = position;
          yield entry;
        }
      }
    },
  };
}

export const reminder: KindHandler<Reminder, ReminderVerbs> = {
  verbs,
  present: (backend, { execution }) => present(backend, execution.id),

  async setPaused(backend, { execution: { id } }, paused) {
    const ended = await sendUpdate(backend, id, paused ? REMINDER.pause : REMINDER.resume);
    if (ended) throw wrongState(`${id} has ended as ${ended.execution.state}.`);
  },

  async confirm(backend, { execution: { id } }, { delivery, result }) {
    if (result !== undefined) throw badInput('A reminder has no result. Leave out --result.');
    const store = await backend.store();
    await store.atomically(async () => {
      const found = await confirmDeliveries(store, id, delivery);
      const { state } = (await readReminder(store, id)).execution;
      if (!found && (delivery !== undefined || state !== 'unconfirmed')) {
        const what = delivery === undefined ? 'delivery' : `delivery ${delivery}`;
        throw wrongState(`${id} has no unconfirmed ${what}. See: oncely show ${id}`);
      }
      if (state === 'unconfirmed' || state === 'cancelled')
        await saveStatus(store, id, await computeFinalStatus(store, id, state === 'cancelled'));
    });
  },

  async retry(backend, { execution: { id, state } }) {
    const store = await backend.store();
    if (!hasEnded(state))
      await addSecrets(backend.home, id, await freshSecrets(backend, await readReminder(store, id)));
    const ended = await sendUpdate(backend, id, REMINDER.retry);
    if (!ended) return;
    if (ended.execution.state === 'done')
      throw wrongState(`${id} was delivered. To get it again: oncely snooze ${id}`);
    // If the workflow was terminated, a retry only restarts it. Deliveries with an unknown outcome are not repeated,
    // because the user has not yet been warned that they may have arrived.
    const goesOn = ended.execution.error?.code === 'engine';
    await reopen(backend, ended, async () => ({
      ...ended.details,
      sending: [...ended.details.sending, ...(goesOn ? [] : await reopenDeliveries(store, id))],
    }));
  },
};

/**
 * Sends an update to the reminder's workflow, and returns undefined. If the reminder has already ended, it returns the
 * stored reminder instead.
 */
async function sendUpdate(
  backend: Backend,
  id: string,
  update: string,
  argument?: string,
): Promise<StoredReminder | undefined> {
  const store = await backend.store();
  await readReminder(store, id);
  const { state } = (await readChecked(backend, id)).execution;
  try {
    if (!hasEnded(state) && (await updateWorkflow(backend, id, update, argument))) return undefined;
  } catch (error) {
    if ((error as OncelyError).code !== 'not_found') throw error;
    await waitFor(backend, id, {}, ({ state }) => hasEnded(state));
  }
  return readReminder(store, id);
}

async function reopen(
  backend: Backend,
  ended: StoredReminder,
  nextState: () => Promise<ReminderState>,
): Promise<void> {
  const { id, state } = ended.execution;
  if (state === 'cancelled') throw wrongState(`${id} was cancelled. Set a new reminder.`);
  const store = await backend.store();
  const secrets = await freshSecrets(backend, ended);
  await relaunch(backend, ended, async () => {
    await addSecrets(backend.home, id, secrets);
    await saveDetails(store, id, await nextState());
  });
}

/**
 * Collects the caller's current token and environment. A missing token is not an error here, because the worker may
 * have its own.
 */
async function freshSecrets(backend: Backend, { request }: StoredReminder): Promise<Secrets> {
  return (await collectSecrets(backend, request).catch(tolerate())) ?? {};
}

async function present(backend: Backend, id: string): Promise<Reminder> {
  const store = await backend.store();
  const { execution, request, details } = await readReminder(store, id);
  const { text, channels, schedule } = request;
  const { next, paused, fired, again } = details;
  let times = next === null || hasEnded(execution.state) ? [] : [next];
  if (times[0] !== undefined && recurs(schedule)) {
    const left = (schedule.count ?? Infinity) - fired + Number(again);
    times = (await import('../reminders/schedule/occurrences.ts')).upcoming(
      schedule,
      times[0],
      Math.min(left, TIMES_SHOWN),
    );
  }
  return {
    ...execution,
    kind: 'reminder',
    text,
    session: request.session,
    channels,
    zone: schedule.zone,
    next: times.map((time) => new Date(time).toISOString()),
    paused,
    deliveries: await readDeliveries(store, id),
  };
}
