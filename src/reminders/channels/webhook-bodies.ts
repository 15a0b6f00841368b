/** What each kind of webhook expects. No text notifies anybody by mention. */
import type { WebhookFormat } from '../../contracts/reminder.ts';
import { shorten } from '../../contracts/text.ts';
import { type Message, textOf } from './channel.ts';

export interface Body {
  type: string;
  text: string;
}

const SLACK_LENGTH = 40_000;
const DISCORD_LENGTH = 2000;
/** ntfy turns a message of 4,096 bytes into an attachment. */
const NTFY_BYTES = 4000;

const json = (value: object): Body => ({ type: 'application/json', text: JSON.stringify(value) });

export const BODIES: Record<WebhookFormat, (message: Message) => Body> = {
  json: (message) => json({ type: 'reminder.due', ...message }),

  // Slack's mentions are all written in angle brackets.
  slack: (message) =>
    json({
      text: shorten(textOf(message), SLACK_LENGTH)
        .replaceAll('&', '&amp;')
        .replaceAll('<', '&lt;')
        .replaceAll('>', '&gt;'),
      mrkdwn: false,
    }),

  discord: (message) =>
    json({ content: shorten(textOf(message), DISCORD_LENGTH), allowed_mentions: { parse: [] } }),

  ntfy(message) {
    const text = textOf(message);
    const { read } = new TextEncoder().encodeInto(text, new Uint8Array(NTFY_BYTES));
    return { type: 'text/plain; charset=utf-8', text: shorten(text, read) };
  },
};
