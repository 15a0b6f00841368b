/** What each step makes of the change: the agent's commit, the verification's verdict and the reviewer's. */
import { OncelyError } from '../contracts/errors.ts';
import { shorten } from '../contracts/text.ts';
import type { Store } from '../store/store.ts';
import { approves, commitMessageOf } from './agent/answers.ts';
import { asData } from './agent/prompts.ts';
import { answerOf, readAgentRun } from './agent/run.ts';
import { namesIn, succeeds } from './git/git.ts';
import { mergeSubject } from './git/merge.ts';
import { commitAll, dropUncommitted, gitOf } from './git/worktree.ts';
import type { Amendment, StoredWork } from './record.ts';
import { agentOf, outputOf } from './steps.ts';

const FEEDBACK_BYTES = 16 * 1024;
const SUMMARY_LENGTH = 20_000;

/** What the agent of this command answered. Throws unless it did. */
export async function answerIn(store: Store, work: StoredWork, command: string): Promise<string> {
  return answerOf(await readAgentRun(store, command, agentOf(work, command) ?? work.request.agent), command);
}

export async function commitChange(store: Store, work: StoredWork, command: string): Promise<Amendment> {
  const { request, details } = work;
  const run = await readAgentRun(store, command, request.agent);
  // A script may let its change speak for it.
  const answer = run.error || run.outputLost || request.agent.output ? answerOf(run, command) : run.answer;
  if (details.conflict) return { takes: command, ...(await concludeMerge(store, work, details.conflict)) };

  const git = await gitOf(store, work);
  const { subject, summary } = commitMessageOf(answer, work);
  const commit = await commitAll(git, work, `${subject}\n\nFor issue #${request.issue.number}.`);
  // Feedback on a pull request may need only an answer.
  if (
    !details.pullRequest &&
    (await succeeds(git('diff', '--quiet', details.baseCommit ?? request.base, commit)))
  )
    throw new OncelyError('work_failed', `The agent made no change. See: oncely log ${command}`);
  const changed = commit !== details.commit;
  if (!changed) answerOf(run, command);
  return {
    takes: command,
    commit,
    summary: shorten([details.summary, summary].filter(Boolean).join('\n\n'), SUMMARY_LENGTH),
    feedback: undefined,
    approved: details.approved && !changed,
    roundsUsed: (details.roundsUsed ?? 0) + 1,
    tell: changed ? `Committed ${commit.slice(0, 10)}: ${subject}` : 'The agent changed nothing',
  };
}

async function concludeMerge(
  store: Store,
  work: StoredWork,
  conflict: NonNullable<StoredWork['details']['conflict']>,
): Promise<Amendment> {
  const git = await gitOf(store, work);
  const search = [
    '--literal-pathspecs',
    'grep',
    '-z',
    '-l',
    '-E',
    '^(<{7}|>{7})( |$)',
    '--',
    ...conflict.files,
  ];
  // It fails where it finds nothing.
  const left = namesIn(await git(...search).catch(() => ''));
  if (left.length > 0)
    return {
      conflict: { ...conflict, files: left, tries: conflict.tries + 1 },
      tell: `Conflicts remain in ${left.join(', ')}`,
    };
  const commit = await commitAll(git, work, mergeSubject(work, conflict.branch));
  return {
    commit,
    conflict: undefined,
    tell: `Committed ${commit.slice(0, 10)}: the conflicts are resolved`,
  };
}

export async function judgeChange(store: Store, work: StoredWork, command: string): Promise<Amendment> {
  const { commit, roundsUsed } = work.details;
  const { passed, how, undecided, stdout, stderr } = await outputOf(store, command, FEEDBACK_BYTES);
  await dropUncommitted(await gitOf(store, work), work);
  if (undecided)
    throw new OncelyError(
      'work_failed',
      `The verification gave no result (${how}). See: oncely log ${command}`,
    );
  const output = asData('The end of its output', `${stdout}\n${stderr}`.trim());
  const feedback = `Your change is committed, but \`${work.request.verify}\` failed (${how}). Fix that.\n${output}`;
  return {
    takes: command,
    verification: { passed, rounds: roundsUsed || 1, command },
    verified: passed ? commit : undefined,
    feedback: passed ? undefined : feedback,
    tell: passed ? 'The verification passed' : `The verification failed (${how})`,
  };
}

export async function judgeReview(store: Store, work: StoredWork, command: string): Promise<Amendment> {
  const answer = await answerIn(store, work, command);
  await dropUncommitted(await gitOf(store, work), work);
  if (approves(answer)) return { takes: command, approved: true, tell: 'The reviewer has no objection' };
  const feedback = `Your change is committed, but a second agent objects. Fix what it is right about, and say why the rest stands.\n${asData('Its review', answer)}`;
  return { takes: command, feedback, tell: 'The reviewer objects' };
}
