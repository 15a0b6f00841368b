import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { badInput } from '../../contracts/errors.ts';
import type { PlanStatus } from '../../contracts/plan.ts';
import { shorten } from '../../contracts/text.ts';
import { fromOutside } from '../../contracts/untrusted.ts';
import { PAGE_BYTES } from '../page.ts';
import {
  ADDS,
  type Call,
  idempotencyKey,
  READS,
  sessionName,
  type Tool,
  tool,
  waitSeconds,
} from '../tool.ts';

const POLL_MS = 250;

const Choice = z.object({
  id: z
    .string()
    .describe('The ID to pass to show_execution. It is valid while the proposal waits, and shortly after.'),
  session: z.string(),
  planMode: z.boolean().describe('While true, change nothing.'),
  version: z.int().nullable(),
  state: z.enum(['none', 'waiting', 'chosen', 'revise', 'rejected', 'expired', 'withdrawn']),
  chosen: z.object({ number: z.int(), text: z.string() }).nullable(),
  comment: z.string().nullable().describe('What the user said with their answer.'),
  advice: z.string().optional(),
});

export const proposePlans: Tool = tool({
  name: 'propose_plans',
  description:
    'Offer the user one or more plans. Only the user can choose; read_choice gives their answer. A new proposal replaces one that still waits.',
  annotations: ADDS,
  input: z.strictObject({
    plans: z.array(z.string()).min(1).describe("Markdown. A plan's first line is its title."),
    session: sessionName,
    idempotencyKey,
  }),
  output: Choice,
  run: async ({ plans, session, idempotencyKey }, call) =>
    toChoice(await call.agent.propose(named(session, call), plans, idempotencyKey)),
});

export const readChoice: Tool = tool({
  name: 'read_choice',
  description: "Read whether plan mode is on, and the user's answer to the session's latest proposal.",
  annotations: READS,
  input: z.strictObject({ session: sessionName, waitSeconds: waitSeconds(0) }),
  output: Choice,
  async run({ session, waitSeconds }, call) {
    for (const end = Date.now() + waitSeconds * 1000; ; await sleep(POLL_MS, null, { signal: call.signal })) {
      const status = await call.agent.planStatus(named(session, call));
      if (status.proposal?.state !== 'waiting' || Date.now() >= end) return toChoice(status);
    }
  },
});

function named(session: string | undefined, call: Call): string {
  const name = session ?? call.session;
  if (name) return name;
  throw badInput('Give "session". If you were not given a session name, make one up and keep using it.');
}

function toChoice({ id, session, active, pending, proposal }: PlanStatus): z.infer<typeof Choice> {
  const plan = proposal?.plans.find(({ number }) => number === proposal.choice);
  const text = shorten(plan?.text ?? '', PAGE_BYTES);
  const comment = proposal?.comment ?? null;
  return {
    id,
    session,
    planMode: active || pending === true,
    version: proposal?.version ?? null,
    state: proposal?.state ?? 'none',
    chosen: plan ? { number: plan.number, text: plan.untrusted ? fromOutside(text) : text } : null,
    comment: comment && proposal?.untrustedComment ? fromOutside(comment) : comment,
    advice:
      proposal?.state === 'waiting'
        ? 'Show the user the plans. They answer with `oncely plan choose NUMBER` or `oncely plan revise TEXT`, and --session with this session.'
        : undefined,
  };
}
