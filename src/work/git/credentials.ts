/** The credentials that oncely's own git needs to reach a remote. No set-up, check or agent gets them. */
import { looksLikeCredential } from '../../processes/environment.ts';
import { withoutRelativePath } from '../../processes/find-program.ts';
import type { Store } from '../../store/store.ts';
import { type Environments, readEnvironments, type StoredWork } from '../record.ts';
import { createGit, type Git } from './git.ts';

/** The variables that git, a credential helper such as `gh`, or the way through a proxy may need. */
const FOR_GIT = /^(?:GIT|GH|GITHUB|GITEA|FORGEJO|GITLAB|GCM)_|^(?:https?|all)_proxy$/i;

export const pickGitCredentials = (env: NodeJS.ProcessEnv): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value = '']) =>
      FOR_GIT.test(name) && looksLikeCredential(name, value) ? [[name, value]] : [],
    ),
  );

export const buildGitEnvironment = ({ plain, git }: Environments): NodeJS.ProcessEnv =>
  withoutRelativePath({ ...plain, ...git });

/**
 * Gives the git that talks to remotes. It runs in the user's checkout, because a setting such as a credential helper
 * may name a program by a relative path, which an agent could have replaced in the worktree.
 */
export const openUsersGit = async (store: Store, { execution, request }: StoredWork): Promise<Git> =>
  createGit(request.repository, buildGitEnvironment(await readEnvironments(store, execution.id)));
