/** A work's own checkout. Every step may be repeated after a crash. */
import { existsSync } from 'node:fs';
import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { StagedFile } from '../../contracts/issue.ts';
import type { Home } from '../../home/home.ts';
import { stagedPath } from '../../store/staged.ts';
import type { Store } from '../../store/store.ts';
import { type Amendment, readEnvironments, type StoredWork } from '../record.ts';
import { claimBranch, hasBranch } from './branch.ts';
import { type Git, gitIn, splitPaths, succeeds } from './git.ts';

/** It ignores itself, so it is never committed. */
const ATTACHMENTS = '.oncely-attachments';

export const worktreeOf = (home: Home, id: string): string =>
  join(home.root, 'worktrees', id.replaceAll(':', '_'));

export function attachmentPath({ name }: StagedFile, position: number): string {
  return join(ATTACHMENTS, `${position + 1}-${name.replace(/[/\\\0]/g, '_').slice(-60)}`);
}

/** Gives the facts to store about the new worktree, or undefined if the work has its worktree already. */
export async function createWorktree(store: Store, work: StoredWork): Promise<Amendment | undefined> {
  const { execution, request, details } = work;
  const { repository, worktree, base, baseBranch, push, continues } = request;
  if (details.gitDir && existsSync(worktree)) return undefined;
  const { plain } = await readEnvironments(store, execution.id);
  const git = gitIn(repository, plain);
  const branch = details.gitDir || continues ? request.branch : await claimBranch(store, git, work);
  // Whatever is there is from an attempt that died before any agent ran.
  await rm(worktree, { recursive: true, force: true });
  let where = ['-b', branch, worktree, details.commit ?? base];
  if (continues) where = ['--detach', worktree, details.commit ?? base];
  else if (await hasBranch(git, branch)) where = [worktree, branch];
  await git('worktree', 'add', '--force', '--force', ...where);
  const onto = push && baseBranch ? ` for ${push}/${baseBranch}` : '';
  return {
    gitDir: await gitIn(worktree, plain)('rev-parse', '--absolute-git-dir'),
    log: `Working on ${branch}${onto}, from ${(details.commit ?? base).slice(0, 10)}, in ${worktree}`,
  };
}

/** Undoes all that oncely has not committed, ignored files included, apart from the set-up. Lays out the attachments. */
export async function resetWorktree(store: Store, work: StoredWork): Promise<void> {
  const { base, worktree } = work.request;
  const { attachments = [], gitDir, commit = base } = work.details;
  const git = await openGit(store, work);
  // The checkout would delete files of the set-up that an agent has added to the index.
  await git('read-tree', '--reset', commit);
  await git('checkout', '--force', ...ontoBranch(work), commit);
  await git('clean', '-ffdx', ...exceptKept(work));
  await rm(join(worktree, '.git'), { recursive: true, force: true });
  await writeFile(join(worktree, '.git'), `gitdir: ${gitDir}\n`);
  if (attachments.length === 0) return;
  // A repository may track a symlink of that name.
  await rm(join(worktree, ATTACHMENTS), { recursive: true, force: true });
  await mkdir(join(worktree, ATTACHMENTS));
  await writeFile(join(worktree, ATTACHMENTS, '.gitignore'), '*\n');
  for (const [position, file] of attachments.entries()) {
    await copyFile(await stagedPath(store, file), join(worktree, attachmentPath(file, position)));
  }
}

/** What git does not track there, with a folder standing for all in it. */
export async function listUntracked(git: Git): Promise<string[]> {
  const paths = splitPaths(await git('ls-files', '-z', '--others', '--directory', '--no-empty-directory'));
  return paths.filter((path) => path !== `${ATTACHMENTS}/`);
}

/** Commits all that is there, and concludes a merge. Returns the commit that the worktree is then at. */
export async function commitAll(
  git: Git,
  work: StoredWork,
  message: string,
  { isMerge = false } = {},
): Promise<string> {
  const { branch, continues } = work.request;
  if ((await git('branch', '--show-current')) !== (continues ? '' : branch))
    await git('checkout', ...ontoBranch(work));
  const { kept = [] } = work.details;
  if (kept.length > 0 && !isMerge) await git('--literal-pathspecs', 'reset', '--quiet', '--', ...kept);
  await git('add', '--update');
  const added = await newFilesIn(git, work);
  for (let at = 0; at < added.length; at += 500)
    await git('--literal-pathspecs', 'add', '--', ...added.slice(at, at + 500));
  const changed = !(await succeeds(git('diff', '--cached', '--quiet')));
  if (changed || (await succeeds(git('rev-parse', '--verify', 'MERGE_HEAD'))))
    await git(...(await fallbackIdentity(git)), 'commit', '--cleanup=whitespace', '--message', message);
  return git('rev-parse', 'HEAD');
}

/** Settings that let git commit for a user who has given it no name. */
export async function fallbackIdentity(git: Git): Promise<string[]> {
  const known = await succeeds(git('var', 'GIT_COMMITTER_IDENT'));
  return known ? [] : ['-c', 'user.name=oncely', '-c', 'user.email=oncely@localhost'];
}

/** What another program wrote must not pass for the agent's next change. Ignored files, such as build caches, stay. */
export async function dropUncommitted(
  git: Git,
  work: StoredWork,
  commit = work.details.commit,
): Promise<void> {
  await git('reset', '--hard', commit ?? 'HEAD');
  await git('clean', '-fd', ...exceptKept(work));
}

/** All that the work's last commit changes against its base. It is read from the repository, which outlasts the worktree. */
export async function readDiff({ request, details }: StoredWork, env: NodeJS.ProcessEnv): Promise<string> {
  const { commit, baseCommit = request.base } = details;
  const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];
  const diff =
    commit && (await gitIn(request.repository, env)('diff', ...plain, `${baseCommit}...${commit}`));
  return diff ? `${diff}\n` : '';
}

export async function hasChanges(git: Git, work: StoredWork): Promise<boolean> {
  return !(await succeeds(git('diff', '--quiet', 'HEAD'))) || (await newFilesIn(git, work)).length > 0;
}

/** Both folders are named, so that an agent that removed `.git` cannot send a reset to a repository further up. */
export const worktreeGit = ({ request, details }: StoredWork, env: NodeJS.ProcessEnv): Git =>
  gitIn(request.worktree, env, `--git-dir=${details.gitDir}`, `--work-tree=${request.worktree}`);

export const openGit = async (store: Store, work: StoredWork): Promise<Git> =>
  worktreeGit(work, (await readEnvironments(store, work.execution.id)).plain);

const newFilesIn = async (git: Git, work: StoredWork): Promise<string[]> =>
  splitPaths(await git('ls-files', '-z', '--others', '--exclude-standard', ...exceptKept(work)));

const ontoBranch = ({ request }: StoredWork): string[] =>
  request.continues ? ['--detach'] : ['--ignore-other-worktrees', '-B', request.branch];

const exceptKept = ({ details }: StoredWork): string[] =>
  (details.kept ?? []).map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
