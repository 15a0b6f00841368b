/**
 * Runs the repository's own commit and push hooks on a change. They are the repository's code, so they run in the
 * sandbox. There the clean checkout is turned into a throwaway clone, which has none of the user's credentials.
 */
import { readFile } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { isProgram } from '../../processes/find-program.ts';
import type { StepCommand } from '../commands.ts';
import type { Git } from '../git/git.ts';
import { listUnpushed } from '../git/unpushed.ts';
import type { StoredWork } from '../record.ts';

interface Hooks {
  names: string[];
  /** The folder that holds the hooks in the user's checkout. */
  from: string;
  /** The same folder in the clone, relative to its top. */
  to: string;
}

/** The whole change is staged for `pre-commit`, and each new commit's message goes to `commit-msg`. */
const SCRIPT = `set -e
names=$1 from=$2 to=$3 branch=$4 base=$5 head=$6 remote=$7 pushed=$8; shift 8
cd "$(git rev-parse --show-toplevel)"
own=$(mktemp -d); trap 'rm -rf "$own"' EXIT
url=$(git config "remote.$remote.url" | sed 's|://[^/]*@|://|')
git -c init.templateDir= clone --quiet --shared --no-checkout --origin "$remote" . "$own/clone" 2> "$own/said" || { cat "$own/said" >&2; exit 1; }
rm .git; mv "$own/clone/.git" .git
git config "remote.$remote.url" "$url"
mkdir -p "$to"; cp -Rn "$from/." "$to" || true
# oncely uploads LFS objects itself, so a hook's call of git-lfs does nothing.
printf '#!/bin/sh\\n' > "$own/git-lfs"; chmod +x "$own/git-lfs"; PATH=$own:$PATH
hook() {
  name=$1; shift
  case " $names " in *" $name "*) echo "Running the $name hook"; "$to/$name" "$@" ;; esac
}
git symbolic-ref HEAD "refs/heads/$branch"; git update-ref HEAD "$base"; git read-tree "$head"; git update-index -q --refresh
hook pre-commit < /dev/null
for commit; do git log -1 --format=%B "$commit" > .git/COMMIT_EDITMSG; hook commit-msg .git/COMMIT_EDITMSG < /dev/null; done
git update-ref HEAD "$head"
echo "refs/heads/$branch $head refs/heads/$branch $pushed" | hook pre-push "$remote" "$url"`;

/** Finds the hooks that git would run in the user's checkout, apart from those that only Git LFS installed. */
export async function findHooks(git: Git, { request, details }: StoredWork): Promise<Hooks | undefined> {
  const set = await git('config', '--local', '--includes', '--type=path', '--default=', 'core.hooksPath');
  const from = set ? resolve(request.repository, set) : resolve(details.gitDir ?? '', '../../hooks');
  const names: string[] = [];
  for (const name of ['pre-commit', 'commit-msg', ...(request.push ? ['pre-push'] : [])]) {
    const path = join(from, name);
    if (isProgram(path) && /^(?!#|.*git[ -]lfs).*\S/m.test(await readFile(path, 'latin1'))) names.push(name);
  }
  const isInTree = set && !isAbsolute(set) && !set.startsWith('..');
  return names.length > 0 ? { names, from, to: isInTree ? set : '.git/hooks' } : undefined;
}

export async function buildHooksCommand(
  git: Git,
  work: StoredWork,
  base: string,
  head: string,
): Promise<StepCommand> {
  const { branch, push = 'origin' } = work.request;
  const { names = [], from = '', to = '.git/hooks' } = (await findHooks(git, work)) ?? {};
  const pushed = work.details.remoteCommit ?? '0'.repeat(head.length);
  const commits = await listUnpushed(git, work, head, '--no-merges');
  return {
    name: 'hooks',
    log: `Running the repository's git hooks: ${names.join(', ')}`,
    words: [
      '/bin/sh',
      '-c',
      SCRIPT,
      'hooks',
      names.join(' '),
      from,
      to,
      branch,
      base,
      head,
      push,
      pushed,
      ...commits,
    ],
    hooksFolder: from,
  };
}
