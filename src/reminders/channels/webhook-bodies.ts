/** Builds the request body for each webhook format. An @-mention in a reminder's text never notifies anybody. */
import type { WebhookFormat } from '../../contracts/reminder.ts';
import { escapeMarkup, shorten } from '../../contracts/text.ts';
import { formatMessage, type Message } from './channel.ts';

export interface Body {
  type: string;
  text: string;
}

const SLACK_LENGTH = 40_000;
const DISCORD_LENGTH = 2000;
/** ntfy turns a message of 4,096 bytes or more into an attachment, so texts are cut below that. */
const NTFY_BYTES = 4000;

const json = (value: object): Body => ({ type: 'application/json', text: JSON.stringify(value) });

export const BODIES: Record<WebhookFormat, (message: Message) => Body> = {
  json: (message) => json({ type: 'reminder.due', ...message }),

  // Slack writes every mention in angle brackets, so escaping those disables mentions.
  slack: (message) =>
    json({ text: escapeMarkup(shorten(formatMessage(message), SLACK_LENGTH)), mrkdwn: false }),

  discord: (message) =>
    json({ content: shorten(formatMessage(message), DISCORD_LENGTH), allowed_mentions: { parse: [] } }),

  ntfy(message) {
    const text = formatMessage(message);
    const { read } = new TextEncoder().encodeInto(text, new Uint8Array(NTFY_BYTES));
    return { type: 'text/plain; charset=utf-8', text: shorten(text, read) };
  },
};
