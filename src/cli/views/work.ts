import type { Work } from '../../contracts/work.ts';
import { factTable, paragraphs } from '../layout.ts';
import { offeredPlanView } from './plan.ts';

export function workView(work: Work): string {
  const { id, state, issue, verification, proposal } = work;
  const rows = {
    state: `${state}: ${work.progress}`,
    branch: work.branch,
    worktree: work.worktree,
    plan: work.plan,
    commit: work.commit,
    verified:
      verification &&
      `${verification.passed ? 'passed' : 'failed'} in round ${verification.rounds}: oncely log ${verification.command}`,
    'pull request': work.pullRequest?.url,
  };
  const plans = state === 'waiting' && proposal?.state === 'waiting' ? proposal.plans : [];
  const answers = ['--choose N', '--revise "what to change"', '--reject'].map(
    (flag) => `  oncely review ${id} ${flag}`,
  );
  return paragraphs(
    `Work ${id} on #${issue.number} ${issue.title}\n${factTable(Object.entries(rows))}`,
    ...plans.map(offeredPlanView),
    plans.length > 0 && `Go on with one of:\n${answers.join('\n')}`,
    work.error?.message,
    state === 'failed' &&
      !work.error?.message.includes('oncely retry') &&
      `Go on from there with: oncely retry ${id}`,
    state === 'running' && `Follow it with: oncely wait ${id}`,
  );
}
