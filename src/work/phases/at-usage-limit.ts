import { formatUtcTime } from '../../contracts/text.ts';
import type { Handler } from './handler.ts';

export const atUsageLimit: Handler<'at usage limit'> = {
  step({ until }) {
    const progress = `the agent is at a usage limit; waiting until ${formatUtcTime(until)}`;
    return { status: { state: 'scheduled', progress }, issueStatus: progress, wait: { for: 'time', until } };
  },
};
