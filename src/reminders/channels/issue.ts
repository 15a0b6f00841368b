import { digest } from '../../contracts/digest.ts';
import { openTracker } from '../../trackers/open.ts';
import { FOOTER_START } from '../../trackers/text/body.ts';
import { type OpenChannel, textOf } from './channel.ts';

/** Sends a reminder as a comment on an issue. The tracker posts each key only once, so sending again is safe. */
export const issueChannel: OpenChannel<'issue'> = async ({ target, number }, { store, secrets }) => {
  const tracker = await openTracker(store, target, secrets);
  return {
    receiver: 'keyed',
    local: !tracker.remote,
    timeoutMs: 30_000,
    async send(message) {
      await tracker.comment({ key: digest('reminder', message.key), author: message.reminder }, number, {
        title: '',
        text: textOf(message).replaceAll('\0', '\ufffd'),
        footer: `${FOOTER_START} reminder \`${message.reminder}\`</sub>`,
        labels: [],
        assignees: [],
        attachments: [],
        fingerprints: [],
        liveMentions: false,
      });
    },
  };
};
