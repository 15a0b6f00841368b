/** The interface of a channel, which is one way to deliver a reminder, such as a webhook or a desktop notification. */

import type { InboxEntry } from '../../contracts/reminder.ts';
import { plural } from '../../contracts/text.ts';
import type { Secrets } from '../../home/secrets.ts';
import { NotYet } from '../../store/once.ts';
import type { Store } from '../../store/store.ts';
import type { Destination } from './destinations.ts';

/** The message that a channel sends when a reminder is due. */
export type Message = Omit<InboxEntry, 'kind' | 'deliveredAt'>;

export interface Channel {
  /**
   * Says whether the receiver can detect a repeated message. A `keyed` receiver ignores a second message with the same
   * key, so a send with an unknown outcome is retried. A `blind` receiver cannot detect repeats, so such a send is not
   * retried.
   */
  receiver: 'keyed' | 'blind';
  /**
   * True if the channel writes only to oncely's own database. The message is then delivered and recorded as delivered
   * in one transaction.
   */
  local?: boolean;
  timeoutMs: number;
  /**
   * Sends the message. Throw Busy or OncelyError only if it is certain that nothing was sent: any other error means
   * that the outcome is unknown. Return `failure` if the receiver got the message but reported an error. Error texts
   * must not contain a URL or a secret.
   */
  send(message: Message, signal: AbortSignal): Promise<{ failure: string } | undefined>;
}

export interface ChannelContext {
  store: Store;
  secrets: Secrets;
}

export type OpenChannel<Type extends Destination['type']> = (
  destination: Extract<Destination, { type: Type }>,
  context: ChannelContext,
) => Channel | Promise<Channel>;

/** Thrown when the receiver certainly did not take the message, but may take it later. */
export class Busy extends NotYet {}

/** Formats a message as plain text. A note about lateness comes first, so that it survives if the text is truncated. */
export function formatMessage({ text, dueAt, late, missed }: Message): string {
  const remarks = [
    late && `late: due ${dueAt.slice(0, 19).replace('T', ' ')} UTC`,
    missed > 0 && `${plural(missed, 'earlier time')} missed`,
  ].filter(Boolean);
  return remarks.length > 0 ? `(${remarks.join('; ')})\n${text}` : text;
}
