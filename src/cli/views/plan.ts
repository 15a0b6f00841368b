import type { OfferedPlan, PlanStatus, PlanStep, Proposal } from '../../contracts/plan.ts';
import { oneLine, shellWord } from '../../contracts/text.ts';
import { fromOutside } from '../../contracts/untrusted.ts';
import { indented, paragraphs } from '../layout.ts';
import { inboxView } from './reminder.ts';

const mode = (on: boolean): string => (on ? 'on' : 'off');

export const onThePage = (id: string): string =>
  `Or read them side by side, and answer there: oncely open ${id}`;

export function modeView({ session, active, pending }: PlanStatus): string {
  const coming = pending === null ? '' : `, and turns ${mode(pending)} at the next step`;
  return `Plan mode is ${mode(active)} in session ${oneLine(session)}${coming}.`;
}

export function planView(status: PlanStatus): string {
  return paragraphs(modeView(status), status.proposal && proposalView(status, status.proposal));
}

export const offeredPlanView = ({ number, text, untrusted }: OfferedPlan): string =>
  `Plan ${number}${untrusted ? ' (untrusted: a client with no access to this home sent it)' : ''}\n${indented(text.trim())}`;

function proposalView(
  { id, session }: PlanStatus,
  { version, state, plans, choice, comment, expiresAt }: Proposal,
): string {
  if (state !== 'waiting') {
    const end = {
      chosen: `plan ${choice} was chosen (${plans[(choice ?? 0) - 1]?.title})`,
      revise: 'a revision was asked for',
      rejected: 'rejected',
      expired: 'expired without an answer',
      withdrawn: 'withdrawn',
    }[state];
    return `Proposal ${version}: ${end}.${comment ? `\n${indented(comment)}` : ''}`;
  }
  const flags = `--session ${shellWord(session)} --proposal ${version}`;
  const answers = ['choose N', 'revise "what to change"', 'reject'].map(
    (verb) => `  oncely plan ${verb} ${oneLine(flags)}`,
  );
  return [
    `Proposal ${version} waits for a choice${expiresAt ? `, until ${expiresAt}` : ''}.`,
    ...plans.map(offeredPlanView),
    `Go on with one of:\n${answers.join('\n')}\n${onThePage(id)}`,
  ].join('\n\n');
}

export function stepView({ notice, reminders }: PlanStep): string {
  const marked = reminders.map((entry) =>
    entry.untrusted ? { ...entry, text: fromOutside(entry.text) } : entry,
  );
  return paragraphs(notice, inboxView(marked));
}
