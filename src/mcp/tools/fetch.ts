import * as z from 'zod';
import { Report, report } from '../report.ts';
import { idempotencyKey, READS, type Tool, tool, waitSeconds } from '../tool.ts';

export const fetchPage: Tool = tool({
  name: 'fetch_page',
  description:
    'Fetch a web page as Markdown. Private addresses are refused unless the user has allowed them.',
  annotations: { ...READS, openWorldHint: true },
  input: z.strictObject({
    url: z.string(),
    raw: z.boolean().optional().describe('Return the HTML unchanged, instead of Markdown.'),
    idempotencyKey,
    waitSeconds: waitSeconds(35),
  }),
  output: Report,
  run: async (input, call) =>
    report(call, { ...input, ...(await call.agent.fetch(input, input.idempotencyKey)) }),
});
