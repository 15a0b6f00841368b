import { badInput } from '../contracts/errors.ts';
import type { ReminderInput, WebhookFormat } from '../contracts/reminder.ts';
import type { HostChannels } from '../contracts/reminder-state.ts';
import { type Caller, hostQueue } from '../home/home.ts';
import type { Secrets } from '../home/secrets.ts';
import type { Store } from '../store/store.ts';
import { withTracker } from '../trackers/with-tracker.ts';
import { destinationOf, type ReminderRequest } from './admit.ts';
import {
  checkSigningSecret,
  commandDestination,
  type Destination,
  readTimeout,
  SECRET_NAMES,
  webhookDestination,
} from './channels/destinations.ts';

/** What this adds to ReminderInput names addresses and programs: never fill it from words that you do not trust. */
export interface RemindOptions extends ReminderInput {
  /** The same ID with the same words returns the first reminder, and with others is an error. Default: a new one. */
  id?: string;
  /** A URL to POST to. */
  webhook?: string;
  /** The webhook's body. Default: by its host, else `json`. */
  format?: WebhookFormat;
  /** The webhook honours `Idempotency-Key`, so a request in doubt is sent again. Default: it ends `unconfirmed`. */
  idempotent?: boolean;
  /** A shell command, or a program and its arguments. It gets the text on stdin. */
  run?: string | string[];
  /** The number of an issue to comment on. */
  issue?: number;
  /** That issue's tracker. Default: the project's, else `local`. */
  tracker?: string;
  /** How long the webhook or the command may take before it counts as a doubt. Default: 10 s and 30 s. */
  timeout?: string;
}

export async function ownDestinations(
  store: Store,
  caller: Caller,
  options: RemindOptions,
): Promise<Record<string, Destination>> {
  const { webhook, format, idempotent, run, issue, tracker } = options;
  if (webhook === undefined && (format || idempotent))
    throw badInput('--format and --idempotent go with --webhook.');
  if (issue === undefined && tracker !== undefined) throw badInput('--tracker goes with --issue.');
  const timeoutMs = readTimeout(options.timeout);
  const own: Record<string, Destination> = {};
  if (webhook !== undefined) own.webhook = { ...webhookDestination(webhook, format, idempotent), timeoutMs };
  if (run !== undefined) own.command = { ...commandDestination(run, caller.cwd), timeoutMs };
  if (issue !== undefined) {
    own.issue = await withTracker(store, caller, tracker, async (found) => ({
      type: 'issue' as const,
      number: (await found.get(issue)).number,
      target: found.target,
    }));
  }
  return own;
}

/** The caller's own command and desktop are on this machine, where a team's other workers are not. */
export async function hostOf({ home }: Caller, request: ReminderRequest): Promise<HostChannels | undefined> {
  const channels: string[] = [];
  for (const channel of request.channels) {
    const { type } = await destinationOf(home, request, channel);
    if (type === 'desktop' || (type === 'command' && Object.hasOwn(request.own, channel)))
      channels.push(channel);
  }
  return channels.length > 0 ? { queue: await hostQueue(home), channels } : undefined;
}

/** What the reminder's channels need from this process, which will be gone by then. */
export async function secretsOf(caller: Caller, request: ReminderRequest): Promise<Secrets> {
  const secrets: Secrets = {};
  const signing = caller.env[SECRET_NAMES.signing];
  for (const channel of request.channels) {
    const destination = await destinationOf(caller.home, request, channel);
    const { type } = destination;
    if (type === 'command' || type === 'desktop')
      secrets[SECRET_NAMES.environment] = JSON.stringify(caller.env);
    if (type === 'webhook' && signing) secrets[SECRET_NAMES.signing] = checkSigningSecret(signing);
    if (type === 'issue') {
      const { secretsFor } = await import('../trackers/targets/target.ts');
      Object.assign(secrets, await secretsFor(destination.target, caller));
    }
  }
  return secrets;
}
