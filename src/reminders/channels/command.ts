import type { OpenChannel } from './channel.ts';
import { restoreEnvironment, runProgram } from './program.ts';

export const commandChannel: OpenChannel<'command'> = ({ command, cwd }, { secrets }) => ({
  receiver: 'blind',
  timeoutMs: 30_000,
  send({ key, reminder, text, dueAt, late, missed }, signal) {
    const env = {
      ...restoreEnvironment(secrets),
      ONCELY_REMINDER_ID: reminder,
      ONCELY_REMINDER_KEY: key,
      ONCELY_REMINDER_DUE_AT: dueAt,
      ONCELY_REMINDER_LATE: String(late),
      ONCELY_REMINDER_MISSED: String(missed),
    };
    return runProgram(command, { input: text, cwd, env }, signal);
  },
});
