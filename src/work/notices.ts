/** Tells the user that a work has ended or needs someone. The text holds nothing that a stranger or an agent wrote. */
import { digest } from '../contracts/digest.ts';
import { OncelyError } from '../contracts/errors.ts';
import type { State, Status } from '../contracts/execution.ts';
import { addExecution, findExecution } from '../store/executions.ts';
import { reportToInbox } from '../store/inbox.ts';
import type { Store } from '../store/store.ts';
import { amendWork, type StoredWork } from './record.ts';

export interface Notice {
  /** The same for each repeat of one notice. */
  key: string;
  text: string;
}

const NEWS: Partial<Record<State, string>> = {
  done: 'is done',
  failed: 'has failed',
  cancelled: 'has stopped',
};

/** `count` tells apart the notices of one state, such as one for each proposal. */
export function buildNotice(
  { execution, request, details, round }: StoredWork,
  { state, progress }: Status,
  count = 0,
): Notice {
  const link = details.pullRequest ? ` ${details.pullRequest.url}` : '';
  return {
    key: `notice-${digest(round, state, count).slice(0, 8)}`,
    text: `The work on issue ${request.issue.number} of ${request.target} ${NEWS[state] ?? 'needs you'}: ${progress}.${link} See: oncely show ${execution.id}`,
  };
}

/** Returns as `storeForChannels` does. */
export async function notify(store: Store, work: StoredWork, notice: Notice): Promise<string | undefined> {
  await reportToInbox(store, work.execution.id, notice.key, notice.text);
  return storeForChannels(store, work, notice);
}

/** Returns as `storeReminder` does. A channel that is gone from the settings is a warning. */
export async function storeForChannels(
  store: Store,
  { execution, request }: StoredWork,
  notice: Notice,
): Promise<string | undefined> {
  try {
    return await storeReminder(store, execution.id, request.remindTo, notice);
  } catch (error) {
    if (!(error instanceof OncelyError)) throw error;
    await amendWork(store, execution.id, { warn: `Only the inbox was told. ${error.message}` });
    return undefined;
  }
}

/**
 * Channels other than the inbox get a reminder that is due at once, and with it each channel's guarantee. Returns its
 * ID if it has yet to be started, by the caller or else by the reconciler.
 */
export async function storeReminder(
  store: Store,
  partOf: string,
  channels: string[],
  { key, text }: Notice,
): Promise<string | undefined> {
  const to = channels.filter((channel) => channel !== 'inbox');
  if (to.length === 0) return undefined;
  const id = `${partOf}-${key}`;
  const stored = await findExecution(store, id);
  if (stored) return stored.started ? undefined : id;
  const { draftReminder } = await import('../reminders/admit.ts');
  const draft = await draftReminder(store, id, { text, in: '0s', to });
  if (draft) await addExecution(store, { ...draft, partOf });
  return id;
}
