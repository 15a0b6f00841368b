/** Applies one request to a session: the change, the reply and the list's row are one transaction. */

import { digest } from '../contracts/digest.ts';
import { OncelyError } from '../contracts/errors.ts';
import type { Status } from '../contracts/execution.ts';
import { checkName, type PlanAnswer, type ProposalInput } from '../contracts/plan.ts';
import { checkProposal } from '../contracts/plan-checks.ts';
import type { ReminderInput } from '../contracts/reminder.ts';
import { literal, oneLine, plural, shorten } from '../contracts/text.ts';
import { draftReminder } from '../reminders/admit.ts';
import { addExecution } from '../store/executions.ts';
import { takeFromInbox } from '../store/inbox.ts';
import { planId, readPlan, readReply, savePlan, saveReply } from '../store/plans.ts';
import { saveStatus } from '../store/statuses.ts';
import type { Store } from '../store/store.ts';
import { isVouchedFor, vouchFor } from '../store/vouched-texts.ts';
import { workOf } from '../store/work-sessions.ts';
import {
  answer,
  describe,
  expire,
  type PlanState,
  propose,
  select,
  step,
  type Verdict,
} from './plan-state.ts';
import { readSession, statusOf, stepKey } from './read.ts';

export type PlanRequest =
  | { type: 'select'; on: boolean }
  | { type: 'step'; stepId: string }
  | { type: 'propose'; proposal: ProposalInput & { id?: string } }
  | { type: 'answer'; verdict: Verdict }
  | { type: 'expire'; now: number };

/** What the caller gets, and what the workflow has to do about it. */
export interface Reply {
  value: unknown;
  /** A digest of the proposal, stored under this name, so that its ID cannot be used for something else. */
  fingerprint?: string;
  /** A proposal stopped waiting. */
  closed?: { answer: PlanAnswer; notify: string | null; reminder: string | null };
  reminder?: { id: string; input: ReminderInput };
}

/** What the workflow needs to know of the state. */
export interface PlanSummary {
  waiting: { version: number; expiresAt: number | null } | null;
  status: Status;
  /** For the Web UI. */
  markdown: string;
}

/** The Web UI's details may hold 20 KB. */
const SHOWN_BYTES = 12_000;

/** `requestId` makes a repeat return the first reply. A step's or a proposal's own ID takes its place. */
export function applyRequest(
  store: Store,
  session: string,
  requestId: string,
  request: PlanRequest,
): Promise<Reply> {
  const id = planId(session);
  const key = ownKeyOf(request) ?? digest(requestId);
  const fingerprint = request.type === 'propose' ? digestOf(request.proposal) : undefined;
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
    reply.closed = closedBy(before, after);
    await savePlan(store, id, after);
    await saveReply(store, id, key, reply);
    if (after.proposal !== before.proposal) await listSession(store, after);
    return reply;
  });
}

function ownKeyOf(request: PlanRequest): string | undefined {
  if (request.type === 'step') return stepKey(request.stepId);
  if (request.type !== 'propose' || request.proposal.id === undefined) return undefined;
  return digest('propose', checkName("the proposal's ID", request.proposal.id));
}

function digestOf({ plans, remindIn, remindEvery, to, expireIn, notify }: ProposalInput): string {
  return digest(plans, remindIn, remindEvery, to, expireIn, notify);
}

async function change(store: Store, state: PlanState, request: PlanRequest): Promise<[PlanState, Reply]> {
  const told = (after: PlanState): [PlanState, Reply] => [after, { value: statusOf(after) }];
  switch (request.type) {
    case 'select': {
      const [after, result] = select(state, request.on);
      return [after, { value: { result, ...statusOf(after) } }];
    }
    case 'step': {
      const [after, value] = step(state);
      return [after, { value: { ...value, reminders: await takeFromInbox(store, state.session) } }];
    }
    case 'propose': {
      checkProposal(request.proposal);
      const trusted = await isVouchedFor(store, state.session, request.proposal.plans);
      const proposed = propose(state, request.proposal, Date.now(), trusted);
      const reminder = await reminderFor(store, proposed, request.proposal);
      return [
        { ...proposed, reminder: reminder?.id ?? null },
        { value: statusOf(proposed), reminder },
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

async function reminderFor(store: Store, state: PlanState, input: ProposalInput): Promise<Reply['reminder']> {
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
  // Stored with the proposal, so that the worker starts it if the session's workflow does not get to.
  const draft = await draftReminder(store, reminder.id, reminder.input);
  if (draft) await addExecution(store, draft);
  return reminder;
}

/** Whether this is the reminder of a proposal that no longer waits. */
export async function remindsOfNothing(store: Store, id: string): Promise<boolean> {
  const [, plan] = /^(plan-.+)-v\d+$/.exec(id) ?? [];
  const state = plan && (await readPlan<PlanState>(store, plan));
  return Boolean(state && (state.reminder !== id || state.proposal?.state !== 'waiting'));
}

function closedBy(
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
    partOf: await workOf(store, session),
  });
  await saveStatus(store, id, summaryOf(state).status);
}

export function summaryOf({ proposal, active }: PlanState): PlanSummary {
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
