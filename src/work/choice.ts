/** What an answer to the plans makes of a work. */
import type { OfferedPlan, Proposal } from '../contracts/plan.ts';
import { fromOutside } from '../contracts/untrusted.ts';
import type { Amendment } from './record.ts';

export function chosen(
  { title, text }: Pick<OfferedPlan, 'title' | 'text'>,
  comment?: string | null,
): Amendment {
  const said = comment ? `\n\nThe person who chose says:\n${comment}` : '';
  return { plan: title, planText: text + said, feedback: undefined, tell: `The plan: ${title}` };
}

export function answered({ state, plans, choice, comment: written, untrustedComment }: Proposal): Amendment {
  const comment = untrustedComment ? fromOutside(written ?? '') : written;
  const plan = plans.find(({ number }) => number === choice);
  if (plan) return chosen(plan, comment);
  if (state !== 'revise') return {};
  const offered = plans.map(({ text }) => text).join('\n\n');
  return {
    feedback: `You proposed:\n${offered}\n\nA person asks for a revision:\n${comment}`,
    tell: 'A revision was asked for',
  };
}
