/** Rewrites the commits that a work (one run of `oncely work`) has made and not yet pushed. Pushed commits never change. */
import type { StoredWork } from '../record.ts';
import type { Git } from './git.ts';
import { fallbackIdentity, moveWorktree } from './worktree.ts';

/** Lists commits that the work did not make, or has pushed. */
const listFixed = ({ request, details }: StoredWork): string[] =>
  [details.remoteCommit, request.base, details.baseCommit].flatMap((commit) => commit ?? []);

/** Lists the work's own unpushed commits up to `head`, newest first. `options` are passed to `git rev-list`. */
export async function listUnpushed(
  git: Git,
  work: StoredWork,
  head: string,
  ...options: string[]
): Promise<string[]> {
  return (await git('rev-list', ...options, head, '--not', ...listFixed(work))).split('\n').filter(Boolean);
}

/** Gives the arguments of `git log` that select the commits which a push of `head` would publish. */
export function selectOutgoing({ request, details }: StoredWork, head: string): string[] {
  const { push, base, continues } = request;
  const { remoteCommit, baseCommit } = details;
  // With `--base`, a push also publishes the user's own commits that only this machine has.
  const published = push ? [remoteCommit, baseCommit, continues && base, `--remotes=${push}`] : [base];
  const isBasePublished = !request.baseRef || (request.baseBranch && !baseCommit);
  return [head, '--not', ...[...published, isBasePublished && base].filter((ref) => typeof ref === 'string')];
}

/**
 * Replaces all unpushed commits with one, so that nothing which was removed again, and no earlier message, is left in
 * the history. Returns the new commit.
 */
export async function squashUnpushed(
  git: Git,
  work: StoredWork,
  head: string,
  message: string,
): Promise<string> {
  const reached: string[] = [];
  for (const commit of listFixed(work)) reached.push(await git('merge-base', commit, head));
  const independent = await git('merge-base', '--independent', ...reached);
  const parents = [...new Set(reached)].filter((commit) => independent.includes(commit));
  return commitTree(git, work, `${head}^{tree}`, parents, message);
}

/** Gives the work's last commit the files of `tree`. If that commit is pushed, a commit with `message` is added. */
export async function amendUnpushed(
  git: Git,
  work: StoredWork,
  head: string,
  tree: string,
  message: string,
): Promise<string> {
  if ((await listUnpushed(git, work, head)).length === 0) return commitTree(git, work, tree, [head], message);
  const [parents = '', ...lines] = (
    await git('log', '-1', '--no-show-signature', '--format=%P%n%B', head)
  ).split('\n');
  return commitTree(git, work, tree, parents.split(' '), lines.join('\n').trim());
}

async function commitTree(
  git: Git,
  work: StoredWork,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  // Unlike `git commit`, `git commit-tree` does not read the setting that asks for a signature.
  const signs = (await git('config', '--type=bool', '--default=false', 'commit.gpgSign')) === 'true';
  const options = [...parents.flatMap((parent) => ['-p', parent]), ...(signs ? ['-S'] : []), '-m', message];
  const commit = await git(...(await fallbackIdentity(git)), 'commit-tree', ...options, tree);
  await moveWorktree(git, work, commit);
  return commit;
}
