import * as z from 'zod';
import { Report, report } from '../report.ts';
import { ADDS, idempotencyKey, optionalText, sessionName, type Tool, tool } from '../tool.ts';

export const setReminder: Tool = tool({
  name: 'set_reminder',
  description:
    'Set a reminder that survives restarts. Give one of in, at, every and cron. With a session, it is added to the first prompt after it is due. An identical call returns the first reminder.',
  annotations: ADDS,
  input: z.strictObject({
    text: z.string(),
    in: optionalText('A duration, such as 10m or 1h30m.'),
    at: optionalText('ISO 8601, or English such as "tomorrow 9am".'),
    every: optionalText('The interval between repeats, such as 1d.'),
    cron: optionalText('A cron expression with five fields.'),
    tz: optionalText("An IANA zone. Default: the machine's."),
    until: optionalText('When a recurring reminder ends.'),
    count: z.int().positive().optional().describe('How many times a recurring reminder fires.'),
    to: z
      .array(z.string())
      .optional()
      .describe('inbox (the default), desktop, or channels that the user has set up, by name.'),
    session: sessionName,
    idempotencyKey,
  }),
  output: Report,
  run: async (input, call) =>
    report(call, await call.agent.remind({ session: call.session, ...input }, input.idempotencyKey)),
});

export const changeReminder: Tool = tool({
  name: 'change_reminder',
  description: 'Snooze, pause, resume or cancel a reminder that an agent set in this project.',
  annotations: { ...ADDS, destructiveHint: true },
  input: z.strictObject({
    id: z.string(),
    action: z.enum(['snooze', 'pause', 'resume', 'cancel']),
    for: z
      .string()
      .default('10m')
      .describe('With snooze: the reminder fires no sooner than this long from now.'),
  }),
  output: Report,
  async run({ id, action, for: duration }, call) {
    if (action === 'snooze') await call.agent.snooze(id, duration);
    else if (action === 'cancel') await call.agent.cancel(id, 'reminder');
    else await call.agent[action](id);
    return report(call, { id });
  },
});
