/** Keeps a change in step with the remote. It only ever merges, so a push never has to be forced. */
import { OncelyError } from '../../contracts/errors.ts';
import type { Store } from '../../store/store.ts';
import type { Amendment, StoredWork } from '../record.ts';
import { failureOf, outputOf } from '../steps.ts';
import { type Git, namesIn } from './git.ts';
import { contains, fetchCommit, remoteBranches } from './remote.ts';
import { isLockfile } from './setup.ts';
import { dropUncommitted, gitOf, identityFor } from './worktree.ts';

/** A base that moves during every verification must not keep a change from being pushed. */
const MOST_UPDATES = 3;

export const mergeSubject = ({ request }: StoredWork, branch: string): string =>
  `Merge ${branch} into ${request.branch}`;

/** Takes in what people pushed to the branch, and then the base. A conflict is left in the worktree for the agent. */
export async function updateBranch(store: Store, work: StoredWork): Promise<Amendment> {
  const { request, details } = work;
  const { push: remote = '', branch, baseBranch } = request;
  const { commit: before = request.base, updates = 0 } = details;
  const git = await gitOf(store, work);
  const { commits } = await remoteBranches(git, remote, [branch, baseBranch ?? branch]);
  for (const [name, commit] of commits) await fetchCommit(git, remote, name, commit);
  const [theirs, base] = [commits.get(branch), baseBranch ? commits.get(baseBranch) : undefined];
  const lacks = async (commit: string): Promise<boolean> => !(await contains(git, 'HEAD', commit));
  // An attempt that died may have left a merge unfinished.
  await dropUncommitted(git, work, 'HEAD');

  const update: Amendment = { remoteCommit: theirs, updateFirst: false };
  const told: string[] = [];
  if (theirs && details.remoteCommit && !(await contains(git, theirs, details.remoteCommit))) {
    // A merge would bring back what they dropped. What was not pushed yet is done again, on their commit.
    await git('reset', '--hard', theirs);
    told.push(`Somebody rewrote ${branch}, so the work goes on from their commit`);
    if (details.answering) Object.assign(update, { feedback: '', summary: undefined, roundsUsed: 0 });
  } else if (theirs && (await lacks(theirs))) {
    update.conflict = await merge(git, work, `${remote}/${branch}`, theirs);
    told.push(`Took in what was pushed to ${branch}`);
  }
  if (update.conflict) update.updateFirst = details.updateFirst;
  else if (base && baseBranch) {
    update.baseCommit = base;
    const moved = await lacks(base);
    if (moved && updates < MOST_UPDATES) {
      update.conflict = await merge(git, work, baseBranch, base);
      update.updates = updates + 1;
      told.push(`Took in ${baseBranch}, which has moved`);
    } else if (moved)
      update.warn = `${baseBranch} keeps moving, so the change is verified against an earlier commit of it.`;
  }

  const commit = await git('rev-parse', 'HEAD');
  const touched = namesIn(await git('diff', '-z', '--name-only', before));
  if (update.conflict) told.push(`Conflicts in ${update.conflict.files.join(', ')}`);
  return {
    ...update,
    commit,
    // Whatever runs next takes time, so only an update that nothing follows is the last.
    upToDate: commit === before && !update.conflict && !details.updateFirst ? commit : undefined,
    setupDue: details.setupDue || (Boolean(details.setup) && touched.some(isLockfile)),
    tell: told.join('. '),
  };
}

async function merge(
  git: Git,
  work: StoredWork,
  branch: string,
  commit: string,
): Promise<Amendment['conflict']> {
  try {
    const how = ['--ff', '--commit', '--no-squash', '--message', mergeSubject(work, branch)];
    await git(...(await identityFor(git)), 'merge', ...how, commit);
    return undefined;
  } catch (error) {
    const files = namesIn(await git('diff', '-z', '--name-only', '--diff-filter=U'));
    if (files.length > 0) return { branch, files, tries: 0 };
    throw error;
  }
}

/** A push that lost to somebody else's is no failure: the branch is updated, and pushed again. */
export async function confirmPush(store: Store, work: StoredWork, command: string): Promise<Amendment> {
  const { push: remote = '', branch } = work.request;
  const { commit, remoteCommit } = work.details;
  const pushed = { takes: command, pushed: true, remoteCommit: commit };
  const output = await outputOf(store, command, 4096);
  if (output.passed) return pushed;
  const asked = remoteBranches(await gitOf(store, work), remote, [branch]);
  const theirs = await asked.then(({ commits }) => commits.get(branch)).catch(() => undefined);
  if (theirs === commit) return pushed;
  // Release 0.1.0's workflow would take a return for success.
  if (theirs && theirs !== remoteCommit && work.details.upToDate)
    return { takes: command, upToDate: undefined };
  throw new OncelyError('work_failed', `The push ${failureOf(output, command)}`);
}
