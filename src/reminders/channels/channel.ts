import { plural } from '../../contracts/text.ts';
import type { Secrets } from '../../home/secrets.ts';
import { NotYet } from '../../store/once.ts';
import type { Store } from '../../store/store.ts';
import type { Destination } from './destinations.ts';

/** One occurrence, as a receiver gets it. */
export interface Message {
  key: string;
  /** The reminder's ID. */
  reminder: string;
  session: string | null;
  text: string;
  untrusted?: true;
  dueAt: string;
  late: boolean;
  missed: number;
}

export interface Channel {
  /** A keyed receiver drops a key that it has seen, so a doubt is sent again. A blind one is never sent to twice. */
  receiver: 'keyed' | 'blind';
  /** It writes only to the store, so the claim and the effect are one transaction. */
  local?: boolean;
  timeoutMs: number;
  /**
   * Throws Busy or OncelyError only with proof that nothing was done; any other error is a doubt.
   * A receiver that acted and then reported a failure gives the reason. No message holds an address or a secret.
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

/** The receiver certainly did nothing, and may take it later. */
export class Busy extends NotYet {}

/** For channels that show only text. The remark comes first, so a cut cannot take it. */
export function textOf({ text, dueAt, late, missed }: Message): string {
  const remarks = [
    late && `late: due ${dueAt.slice(0, 19).replace('T', ' ')} UTC`,
    missed > 0 && `${plural(missed, 'earlier time')} missed`,
  ].filter(Boolean);
  return remarks.length > 0 ? `(${remarks.join('; ')})\n${text}` : text;
}
