import { digest } from '../../contracts/digest.ts';
import { openTracker } from '../../trackers/open.ts';
import { buildPlainComment } from '../../trackers/write.ts';
import { formatMessage, type OpenChannel } from './channel.ts';

/**
 * Sends a reminder as a comment on an issue. `tracker.comment` posts only one comment for each key, so sending again
 * is safe.
 */
export const issueChannel: OpenChannel<'issue'> = async ({ target, number }, { store, secrets }) => {
  const tracker = await openTracker(store, target, secrets);
  return {
    receiver: 'keyed',
    local: !tracker.remote,
    timeoutMs: 30_000,
    async send(message) {
      const text = formatMessage(message).replaceAll('\0', '\ufffd');
      const write = { key: digest('reminder', message.key), author: message.reminder };
      await tracker.comment(write, number, buildPlainComment(text, 'reminder', message.reminder));
    },
  };
};
