import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, activityInfo } from '@temporalio/activity';
import { badInput } from '../contracts/errors.ts';
import { checkId, hasEnded, type State } from '../contracts/execution.ts';
import type { ReminderInput } from '../contracts/reminder.ts';
import {
  type DueDelivery,
  type HostChannels,
  LEAD_MS,
  type ReminderState,
} from '../contracts/reminder-state.ts';
import { draftReminder, INPUT_FIELDS, readReminder } from '../reminders/admit.ts';
import { recoverState } from '../reminders/catch-up.ts';
import { deliver, withdraw } from '../reminders/deliver.ts';
import { computeFinalStatus } from '../reminders/outcome.ts';
import { recurs } from '../reminders/schedule/schedule.ts';
import { reopenDeliveries } from '../store/deliveries.ts';
import { addExecution, findExecution } from '../store/executions.ts';
import { NotYet } from '../store/once.ts';
import { isVouchedFor } from '../store/vouched-texts.ts';
import { type Dependencies, executionId } from './execution.ts';

export interface Admitted {
  /** The reminder's state. The field cannot be renamed, because existing workflow histories contain it. */
  course: ReminderState;
  channels: string[];
  recurring: boolean;
  count?: number;
  host?: HostChannels;
  /** The reminder's final state, if it has already ended. */
  ended?: State;
}

export type ReminderActivities = ReturnType<typeof mainActivities>;

export function mainActivities({ store }: Dependencies) {
  return {
    async admitReminder(input: unknown): Promise<Admitted> {
      const id = checkId(executionId());
      const fields = Object.keys(input ?? {});
      if (fields.length > 0 || !(await findExecution(store, id))) {
        if (
          typeof input !== 'object' ||
          fields.length === 0 ||
          fields.some((name) => !INPUT_FIELDS.includes(name))
        ) {
          throw badInput(
            `Give input such as {"text": "Stand up", "in": "10m"}. Its fields are: ${INPUT_FIELDS.join(', ')}.`,
          );
        }
        const draft = await draftReminder(store, id, input as ReminderInput);
        if (draft) {
          const { session, text } = draft.request;
          if (!(await isVouchedFor(store, session, text))) draft.request.untrusted = true;
          await addExecution(store, draft);
        }
      }
      const stored = await readReminder(store, id);
      const { execution, request } = stored;
      const { channels, schedule, host } = request;
      const ended = hasEnded(execution.state) ? execution.state : undefined;
      const course = await recoverState(store, stored);
      return { course, channels, recurring: recurs(schedule), count: schedule.count, host, ended };
    },

    /**
     * Finds the latest due time. This is an activity because time zone data can change, and workflow code must replay
     * the same way.
     */
    async findOccurrence(next: number, now: number) {
      const { latestOccurrence } = await import('../reminders/schedule/occurrences.ts');
      return latestOccurrence((await readReminder(store, executionId())).request.schedule, next, now);
    },

    async deliver(delivery: DueDelivery) {
      const early = delivery.dueAt - Date.now();
      // The activity is started a little early, and sleeps until the exact time. The sleep is capped in case this
      // machine's clock is behind the server's.
      if (early > 0) await sleep(Math.min(early + 1, 2 * LEAD_MS));
      return deliver(store, executionId(), delivery, activityInfo().attempt).catch(later);
    },

    withdrawDelivery: (delivery: DueDelivery) => withdraw(store, executionId(), delivery).catch(later),

    reopenDeliveries: () => reopenDeliveries(store, executionId()),

    closeReminder: (cancelled: boolean) => computeFinalStatus(store, executionId(), cancelled),
  };
}

export function hostActivities(dependencies: Dependencies): Pick<ReminderActivities, 'deliver'> {
  return { deliver: mainActivities(dependencies).deliver };
}

/** Turns NotYet into a failure that Temporal retries at the given time, so that the wait does not occupy the worker. */
function later(error: unknown): never {
  if (!(error instanceof NotYet)) throw error;
  throw ApplicationFailure.create({
    message: error.message,
    nextRetryDelay: Math.max(error.until - Date.now(), 1),
  });
}
