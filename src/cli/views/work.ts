import type { Usage, Work } from '../../contracts/work.ts';
import { factTable, paragraphs } from '../layout.ts';
import { offeredPlanView, onThePage } from './plan.ts';

export function workView(work: Work): string {
  const { id, state, issue, setup, verification, proposal, usage } = work;
  const rows = {
    state: `${state}: ${work.progress}`,
    branch: work.baseBranch ? `${work.branch}, for ${work.baseBranch}` : work.branch,
    worktree: !work.merged && work.worktree,
    sandbox: work.sandbox === 'none' && 'none, so the agent ran with all your rights',
    'set-up': setup && `${setup.command}${setup.guessed ? ' (guessed; name another with --setup)' : ''}`,
    plan: work.plan,
    commit: work.commit,
    verified:
      verification &&
      `${verification.passed ? 'passed' : 'failed'} in round ${verification.rounds}: oncely log ${verification.command}`,
    'pull request': work.pullRequest?.url,
    used: usage && usageView(usage),
  };
  const plans = state === 'waiting' && proposal?.state === 'waiting' ? proposal.plans : [];
  const answers = ['--choose N', '--revise "what to change"', '--reject'].map(
    (flag) => `  oncely review ${id} ${flag}`,
  );
  return paragraphs(
    `Work ${id} on #${issue.number} ${issue.title}\n${factTable(Object.entries(rows))}`,
    ...work.warnings.map((warning) => `Warning: ${warning}`),
    ...plans.map(offeredPlanView),
    plans.length > 0 && `Go on with one of:\n${answers.join('\n')}\n${onThePage(id)}`,
    work.error?.message,
    state === 'failed' &&
      !work.error?.message.includes('oncely retry') &&
      `Go on from there with: oncely retry ${id}`,
    (state === 'running' || state === 'scheduled') && `Follow it with: oncely log --follow ${id}`,
  );
}

function usageView({ inputTokens, outputTokens, costUsd }: Usage): string {
  const cost = costUsd === undefined ? '' : `, $${costUsd.toFixed(costUsd < 0.1 ? 3 : 2)}`;
  return `${inputTokens.toLocaleString('en')} tokens in, ${outputTokens.toLocaleString('en')} out${cost}`;
}
