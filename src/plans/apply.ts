/**
 * Applies one request to the plan mode of a coding agent's session. The new state, the reply and the session's row in
 * `oncely list` are saved in one transaction. A "proposal" is the set of plans that the agent offers the user. A
 * "step" is the request, made before each of the agent's turns, for the messages that are waiting for the agent.
 */

import { digest } from '../contracts/digest.ts';
import { OncelyError } from '../contracts/errors.ts';
import type { Status } from '../contracts/execution.ts';
import { checkName, type PlanAnswer, type ProposalInput } from '../contracts/plan.ts';
import { checkProposal, type Verdict } from '../contracts/plan-checks.ts';
import type { ReminderInput } from '../contracts/reminder.ts';
import { literal, oneLine, plural, shorten } from '../contracts/text.ts';
import { draftReminder } from '../reminders/admit.ts';
import { addExecution } from '../store/executions.ts';
import { takeFromInbox } from '../store/inbox.ts';
import { planId, readPlan, readReply, savePlan, saveReply } from '../store/plans.ts';
import { saveStatus } from '../store/statuses.ts';
import type { Store } from '../store/store.ts';
import { isVouchedFor, vouchFor } from '../store/vouched-texts.ts';
import { findWorkForSession } from '../store/work-sessions.ts';
import { answer, describe, expire, type PlanState, propose, select, step } from './plan-state.ts';
import { readSession, stepKey, toPlanStatus } from './read.ts';

export type PlanRequest =
  | { type: 'select'; on: boolean }
  | { type: 'step'; stepId: string }
  | { type: 'propose'; proposal: ProposalInput & { id?: string } }
  | { type: 'answer'; verdict: Verdict }
  | { type: 'expire'; now: number };

/**
 * The result of a request. `value` goes back to the caller, and `closed` and `reminder` tell the workflow what to do
 * next.
 */
export interface Reply {
  value: unknown;
  /** A hash of the proposal. It detects a proposal ID that is reused with different content. */
  fingerprint?: string;
  /**
   * This is set if the request ended a waiting proposal. It names the workflow to notify and the reminder to cancel.
   */
  closed?: { answer: PlanAnswer; notify: string | null; reminder: string | null };
  reminder?: { id: string; input: ReminderInput };
}

/** The part of a session's state that the plan workflow needs. */
export interface PlanSummary {
  waiting: { version: number; expiresAt: number | null } | null;
  status: Status;
  /** The text that Temporal's Web UI shows for the workflow. */
  markdown: string;
}

/** How many bytes of the plans' texts are shown in Temporal's Web UI, whose details field is limited to 20 KB. */
const SHOWN_BYTES = 12_000;

/**
 * Applies a request once: a repeat returns the first reply. If the request has a step ID or a proposal ID, a repeat is
 * recognised by that ID. Otherwise it is recognised by `requestId`.
 */
export function applyRequest(
  store: Store,
  session: string,
  requestId: string,
  request: PlanRequest,
): Promise<Reply> {
  const id = planId(session);
  const key = deriveRequestKey(request) ?? digest(requestId);
  const fingerprint = request.type === 'propose' ? hashProposal(request.proposal) : undefined;
  return store.atomically(async () => {
    const first = await readReply<Reply>(store, id, key);
    if (first?.fingerprint && first.fingerprint !== fingerprint)
      throw new OncelyError(
        'id_conflict',
        'That ID belongs to another proposal in this session. Choose another ID, or leave it out.',
      );
    if (first) return first;
    const before = await readSession(store, session);
    const [after, reply] = await change(store, before, request);
    reply.fingerprint = fingerprint;
    reply.closed = findClosedProposal(before, after);
    await savePlan(store, id, after);
    await saveReply(store, id, key, reply);
    if (after.proposal !== before.proposal) await listSession(store, after);
    return reply;
  });
}

function deriveRequestKey(request: PlanRequest): string | undefined {
  if (request.type === 'step') return stepKey(request.stepId);
  if (request.type !== 'propose' || request.proposal.id === undefined) return undefined;
  return digest('propose', checkName("the proposal's ID", request.proposal.id));
}

function hashProposal({ plans, remindIn, remindEvery, to, expireIn, notify }: ProposalInput): string {
  return digest(plans, remindIn, remindEvery, to, expireIn, notify);
}

async function change(store: Store, state: PlanState, request: PlanRequest): Promise<[PlanState, Reply]> {
  const told = (after: PlanState): [PlanState, Reply] => [after, { value: toPlanStatus(after) }];
  switch (request.type) {
    case 'select': {
      const [after, result] = select(state, request.on);
      return [after, { value: { result, ...toPlanStatus(after) } }];
    }
    case 'step': {
      const [after, value] = step(state);
      return [after, { value: { ...value, reminders: await takeFromInbox(store, state.session) } }];
    }
    case 'propose': {
      checkProposal(request.proposal);
      const trusted = await isVouchedFor(store, state.session, request.proposal.plans);
      const proposed = propose(state, request.proposal, Date.now(), trusted);
      const reminder = await storeProposalReminder(store, proposed, request.proposal);
      return [
        { ...proposed, reminder: reminder?.id ?? null },
        { value: toPlanStatus(proposed), reminder },
      ];
    }
    case 'answer': {
      const trusted = await isVouchedFor(store, state.session, request.verdict.comment);
      return told(answer(state, request.verdict, Date.now(), trusted));
    }
    case 'expire':
      return told(expire(state, request.now));
  }
}

async function storeProposalReminder(
  store: Store,
  state: PlanState,
  input: ProposalInput,
): Promise<Reply['reminder']> {
  const { remindIn, remindEvery, to } = input;
  if (remindIn === undefined && remindEvery === undefined) return undefined;
  const { session, proposal } = state;
  const id = planId(session);
  const text = `A proposal in session ${shorten(oneLine(session), 80)} waits for your choice. Read it with: oncely show ${id}`;
  await vouchFor(store, session, text);
  const reminder = {
    id: `${id}-v${proposal?.version}`,
    input: { text, session, to, in: remindIn, every: remindEvery },
  };
  // The reminder is stored in the same transaction as the proposal. If the plan workflow dies before it starts the
  // reminder, the worker finds the stored reminder and starts it.
  const draft = await draftReminder(store, reminder.id, reminder.input);
  if (draft) await addExecution(store, draft);
  return reminder;
}

/** Whether `id` is the reminder of a proposal that no longer waits for an answer. */
export async function isObsoletePlanReminder(store: Store, id: string): Promise<boolean> {
  const [, plan] = /^(plan-.+)-v\d+$/.exec(id) ?? [];
  const state = plan && (await readPlan<PlanState>(store, plan));
  return Boolean(state && (state.reminder !== id || state.proposal?.state !== 'waiting'));
}

function findClosedProposal(
  { session, proposal: was, notify, reminder }: PlanState,
  { proposal }: PlanState,
): Reply['closed'] {
  if (was?.state !== 'waiting' || !proposal || proposal === was) return undefined;
  const { version } = was;
  const plan = was.plans.find(({ number }) => number === proposal.choice) ?? null;
  const state = proposal.state === 'waiting' ? 'withdrawn' : proposal.state;
  return { answer: { session, version, state, plan, comment: proposal.comment }, notify, reminder };
}

export async function listSession(store: Store, state: PlanState): Promise<void> {
  const { session } = state;
  const id = planId(session);
  const summary = `Plans for session ${session}`;
  await addExecution(store, {
    id,
    kind: 'plan',
    summary,
    requestDigest: id,
    input: { session },
    request: { session },
    partOf: await findWorkForSession(store, session),
  });
  await saveStatus(store, id, summarizeSession(state).status);
}

export function summarizeSession({ proposal, active }: PlanState): PlanSummary {
  if (proposal?.state !== 'waiting') {
    const progress = proposal ? describe(proposal) : `plan mode is ${active ? 'on' : 'off'}`;
    const state = proposal?.state === 'withdrawn' ? 'cancelled' : 'done';
    return { waiting: null, status: { state, progress }, markdown: '' };
  }
  const { version, plans, expiresAt } = proposal;
  const room = Math.floor(SHOWN_BYTES / plans.length);
  const quoted = (text: string): string => {
    const lines = text
      .slice(0, room)
      .split('\n')
      .map((line) => `> ${literal(line)}  `)
      .join('\n');
    const { read } = new TextEncoder().encodeInto(lines, new Uint8Array(room));
    return shorten(lines, read);
  };
  return {
    waiting: { version, expiresAt: expiresAt ? Date.parse(expiresAt) : null },
    status: { state: 'waiting', progress: `${plural(plans.length, 'plan')} to choose from` },
    markdown: [
      `Open **More Actions**, **Send an Update**, and send **choose** with \`{"version": ${version}, "plan": 1}\`, **revise** with \`{"version": ${version}, "comment": "…"}\`, or **reject** with \`{"version": ${version}}\`.`,
      ...plans.map(({ number, text }) => `### Plan ${number}\n\n${quoted(text)}`),
    ].join('\n\n'),
  };
}
