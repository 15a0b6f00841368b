import type { Handler } from './handler.ts';

export const atUsageLimit: Handler<'at usage limit'> = {
  step({ until }) {
    const progress = `the agent is at a usage limit; waiting until ${new Date(until).toISOString().slice(0, 19)}Z`;
    return { status: { state: 'scheduled', progress }, issueStatus: progress, wait: { for: 'time', until } };
  },
};
