import type { Channel, ChannelContext, OpenChannel } from './channel.ts';
import { commandChannel } from './command.ts';
import { desktopChannel } from './desktop.ts';
import type { Destination } from './destinations.ts';
import { inboxChannel } from './inbox.ts';
import { issueChannel } from './issue.ts';
import { webhookChannel } from './webhook.ts';

const CHANNELS: { [Type in Destination['type']]: OpenChannel<Type> } = {
  inbox: inboxChannel,
  webhook: webhookChannel,
  desktop: desktopChannel,
  command: commandChannel,
  issue: issueChannel,
};

export async function openChannel(destination: Destination, context: ChannelContext): Promise<Channel> {
  const channel = await (CHANNELS[destination.type] as OpenChannel<Destination['type']>)(
    destination,
    context,
  );
  return { ...channel, timeoutMs: destination.timeoutMs ?? channel.timeoutMs };
}
