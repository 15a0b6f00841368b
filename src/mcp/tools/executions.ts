import * as z from 'zod';
import { KIND_NAMES, STATES } from '../../contracts/execution.ts';
import { offset } from '../page.ts';
import { Brief, briefOf, Report, report } from '../report.ts';
import { READS, type Tool, tool, waitSeconds } from '../tool.ts';

const LISTED = 30;

export const showExecution: Tool = tool({
  name: 'show_execution',
  description: 'Show any execution by its ID: wait for work that goes on, or read on in text that was cut.',
  annotations: READS,
  input: z.strictObject({ id: z.string(), offset, waitSeconds: waitSeconds(0) }),
  output: Report,
  run: (input, call) => report(call, input),
});

export const listExecutions: Tool = tool({
  name: 'list_executions',
  description:
    'List filings, reminders, proposals, commands, fetches, works and watches, with what needs a person first.',
  annotations: READS,
  input: z.strictObject({
    kind: z.enum(KIND_NAMES).optional(),
    state: z.enum(STATES).optional(),
    offset: z.int().min(0).default(0).describe('A nextOffset, to read on.'),
  }),
  output: z.object({ executions: z.array(Brief), nextOffset: z.int().optional() }),
  async run({ kind, state, offset }, { agent }) {
    const end = offset + LISTED;
    const found = await agent.list({ kind, state, limit: end + 1 });
    return {
      executions: found.slice(offset, end).map(briefOf),
      nextOffset: found.length > end ? end : undefined,
    };
  },
});
