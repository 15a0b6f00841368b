import * as z from 'zod';
import { KIND_NAMES, STATES } from '../../contracts/execution.ts';
import { offset } from '../page.ts';
import { Brief, Report, report, toBrief } from '../report.ts';
import { READS, type Tool, tool, waitSeconds } from '../tool.ts';

const LISTED = 30;

export const showExecution: Tool = tool({
  name: 'show_execution',
  description:
    'Show an execution by its ID. Use it to wait for one that is still running, or to get the next page of a long result.',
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
    offset: z.int().min(0).default(0).describe('The nextOffset of an earlier result, to get the next page.'),
  }),
  output: z.object({ executions: z.array(Brief), nextOffset: z.int().optional() }),
  async run({ kind, state, offset }, { agent }) {
    const end = offset + LISTED;
    const found = await agent.list({ kind, state, limit: end + 1 });
    return {
      executions: found.slice(offset, end).map(toBrief),
      nextOffset: found.length > end ? end : undefined,
    };
  },
});
