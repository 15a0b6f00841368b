/**
 * Fills the submodules of oncely's checkouts, from the commits that `download.ts` has collected. Git runs itself inside
 * a submodule, and obeys the settings that it finds there. So a submodule's repository is kept where no sandboxed
 * program can write, and the `.git` file that leads to it is written anew before oncely's git looks at the checkout.
 */
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { removeTree } from '../../processes/remove-tree.ts';
import { SUBMODULES } from '../../processes/sandbox/repository.ts';
import { except, type Git, listOthers, splitPaths, succeeds, withArguments } from './git.ts';

interface Submodule {
  /** The path from the top of the checkout, even for a nested submodule. */
  path: string;
  folder: string;
  /** The folder with the submodule's HEAD and index. It exists only while the submodule is filled. */
  gitDir: string;
  /** The commit that the enclosing repository wants. */
  commit: string;
  git: Git;
}

/** Gives the repository that holds a submodule's commits for both checkouts of a work. */
export const locateSubmoduleStore = (worktreeGitDir: string, path: string): string =>
  join(worktreeGitDir, 'submodule-stores', encodeURIComponent(path));

/** Yields each submodule, and then those inside it. One that was deleted, or is reached through a symlink, is skipped. */
async function* walk(git: Git, parent?: Submodule): AsyncGenerator<Submodule> {
  const index = await (parent?.git ?? git)('ls-files', '--stage', '-z');
  const links = new Map(
    [...index.matchAll(/(?<=^|\0)160000 (\w+) \d\t([^\0]+)/g)].map(([, commit = '', name = '']) => [
      name,
      commit,
    ]),
  );
  if (links.size === 0) return;
  const [top, topGitDir] = [
    await git('rev-parse', '--show-toplevel'),
    await git('rev-parse', '--absolute-git-dir'),
  ];
  for (const [name, commit] of links) {
    const path = join(parent?.path ?? '', name);
    const [folder, gitDir] = [join(top, path), join(topGitDir, SUBMODULES, encodeURIComponent(path))];
    if (!isPlainFolder(top, path)) continue;
    const inside = withArguments(git, '-C', folder, `--git-dir=${gitDir}`, `--work-tree=${folder}`);
    const submodule = { path, folder, gitDir, commit, git: inside };
    yield submodule;
    if (existsSync(gitDir)) yield* walk(git, submodule);
  }
}

const isPlainFolder = (top: string, path: string): boolean =>
  path
    .split('/')
    .every((_, at, names) =>
      lstatSync(join(top, ...names.slice(0, at + 1)), { throwIfNoEntry: false })?.isDirectory(),
    );

async function writeGitFile({ folder, gitDir }: Submodule): Promise<void> {
  await removeTree(join(folder, '.git'));
  if (existsSync(gitDir)) await writeFile(join(folder, '.git'), `gitdir: ${gitDir}\n`);
}

/** Replaces whatever a program has left as a submodule's `.git`. */
export async function secureSubmodules(git: Git): Promise<void> {
  for await (const submodule of walk(git)) await writeGitFile(submodule);
}

/**
 * Moves each submodule to the commit that the checkout's index names, and keeps edits where git can. With `reset`, all
 * edits and all untracked files but the `kept` ones are discarded.
 */
export async function fillSubmodules(
  git: Git,
  worktreeGitDir: string,
  reset?: { kept?: string[] },
): Promise<void> {
  for await (const submodule of walk(git)) {
    const { path, gitDir, commit, git: inside } = submodule;
    const store = locateSubmoduleStore(worktreeGitDir, path);
    if (!(await succeeds(git(`--git-dir=${store}`, 'cat-file', '-e', `${commit}^{commit}`)))) {
      // If the submodule stayed at an older commit, the agent's next commit would move it back there.
      if (reset || existsSync(gitDir)) await empty(submodule, reset?.kept);
      await writeGitFile(submodule);
      continue;
    }
    const isNew = !existsSync(join(gitDir, 'index'));
    await mkdir(gitDir, { recursive: true });
    await writeFile(join(gitDir, 'commondir'), `${store}\n`);
    if (isNew) await writeFile(join(gitDir, 'HEAD'), `${commit}\n`);
    await writeGitFile(submodule);
    // Without `--quiet`, git would look for changes in nested submodules, which are not secured yet.
    const checkOut = ['checkout', '--quiet', '--detach', commit];
    if (reset || isNew || !(await succeeds(inside(...checkOut)))) await inside(...checkOut, '--force');
    if (reset) await inside('clean', '-ffdx', ...except(pickWithin(path, reset.kept)));
  }
}

async function empty({ path, folder, gitDir }: Submodule, kept: string[] = []): Promise<void> {
  await removeTree(gitDir);
  for (const name of readdirSync(folder))
    if (!kept.includes(`${path}/${name}`)) await removeTree(join(folder, name));
}

/** Empties each submodule that `commit` does not have, since its files would be in the way of a merge. */
export async function emptyRemovedSubmodules(git: Git, commit: string): Promise<void> {
  for await (const submodule of walk(git)) {
    const change = await git(
      'diff',
      '--raw',
      '--no-renames',
      `HEAD...${commit}`,
      '--',
      `:(literal)${submodule.path}`,
    );
    if (/^:160000 (?!160000)/m.test(change)) await empty(submodule);
  }
}

/** Undoes the changes to the submodules' tracked files. */
export async function restoreSubmodules(git: Git): Promise<void> {
  for await (const { gitDir, git: inside } of walk(git))
    if (existsSync(gitDir)) await inside('reset', '--hard');
}

export async function listUntrackedInSubmodules(git: Git): Promise<string[]> {
  const paths: string[] = [];
  for await (const { path, folder, gitDir, git: inside } of walk(git)) {
    const names = existsSync(gitDir) ? await listOthers(inside) : readdirSync(folder);
    paths.push(...names.map((name) => `${path}/${name}`));
  }
  return paths;
}

/** Lists the files in submodules that were changed, deleted or added. Ignored and `kept` files do not count. */
export async function listSubmoduleEdits(git: Git, kept: string[] | undefined): Promise<string[]> {
  const paths: string[] = [];
  for await (const { path, folder, gitDir, git: inside } of walk(git)) {
    const names = existsSync(gitDir)
      ? splitPaths(
          (await inside('diff', '-z', '--name-only', '--ignore-submodules=dirty', 'HEAD')) +
            (await inside(
              'ls-files',
              '-z',
              '--others',
              '--exclude-standard',
              ...except(pickWithin(path, kept)),
            )),
        )
      : readdirSync(folder).filter((name) => !kept?.includes(`${path}/${name}`));
    paths.push(...names.map((name) => `${path}/${name}`));
  }
  return paths;
}

const pickWithin = (folder: string, paths: string[] = []): string[] =>
  paths.flatMap((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : []));
