import * as z from 'zod';
import { REPEAT_MINUTES } from '../../client/agent/repeats.ts';
import { Report, report } from '../report.ts';
import { idempotencyKey, optionalText, type Tool, tool, waitSeconds } from '../tool.ts';

export const runCommand: Tool = tool({
  name: 'run_command',
  description: `Run a program once. It outlives this session, and gets no variable that looks like a credential. Off until the user allows it. An identical call within ${REPEAT_MINUTES} minutes returns the first result and runs nothing, so to run the same command again, as with tests after an edit, give a new idempotencyKey.`,
  annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: true },
  input: z.strictObject({
    command: z
      .array(z.string())
      .min(1)
      .describe('The program and its arguments. They are not passed through a shell.'),
    cwd: optionalText('The folder to run it in, inside the project. Default: the project root.'),
    input: optionalText('The text to pass on stdin.'),
    timeout: optionalText('Stop it after this long, such as 10m. Default: never.'),
    idempotencyKey,
    waitSeconds: waitSeconds(20),
  }),
  output: Report,
  run: async (input, call) =>
    report(call, { ...input, ...(await call.agent.exec(input, input.idempotencyKey)) }),
});

export const stopCommand: Tool = tool({
  name: 'stop_command',
  description: 'Stop a command that an agent started in this project, with every process that it started.',
  annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
  input: z.strictObject({ id: z.string() }),
  output: Report,
  async run({ id }, call) {
    await call.agent.cancel(id, 'command');
    return report(call, { id });
  },
});
