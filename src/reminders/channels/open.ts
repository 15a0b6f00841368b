import type { Destination } from './destinations.ts';
import type { Channel, OpenChannel, Surroundings } from './channel.ts';
import { commandChannel } from './command.ts';
import { desktopChannel } from './desktop.ts';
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

export async function openChannel(destination: Destination, surroundings: Surroundings): Promise<Channel> {
  const channel = await (CHANNELS[destination.type] as OpenChannel<Destination['type']>)(
    destination,
    surroundings,
  );
  return { ...channel, timeoutMs: destination.timeoutMs ?? channel.timeoutMs };
}
