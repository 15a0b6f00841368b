import { addToInbox } from '../../store/inbox.ts';
import type { OpenChannel } from './channel.ts';

export const inboxChannel: OpenChannel<'inbox'> = (_destination, { store }) => ({
  receiver: 'keyed',
  local: true,
  timeoutMs: 10_000,
  async send(message) {
    await addToInbox(store, { ...message, kind: 'reminder', deliveredAt: new Date().toISOString() });
  },
});
