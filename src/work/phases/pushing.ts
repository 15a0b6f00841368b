import { OncelyError } from '../../contracts/errors.ts';
import { describeFailure, readOutput } from '../commands.ts';
import { listRemoteBranches } from '../git/remote.ts';
import { openGit } from '../git/worktree.ts';
import { findOutgoingSecrets } from '../proof/secrets.ts';
import { done, type Handler, running } from './handler.ts';

export const pushing: Handler<'pushing'> = {
  step: () => running('finishing', { for: 'command', slot: false }),
  async command({ store, work }) {
    const { request, details } = work;
    // A proof begins with this search. A change that an earlier release verified has had none.
    const isSearched = details.evidence?.commit === details.commit;
    const secrets = isSearched
      ? []
      : await findOutgoingSecrets(store, await openGit(store, work), work, details.commit ?? '');
    if (secrets.length > 0)
      throw new OncelyError('work_failed', `The change was not pushed. ${secrets.join(' ')}`);
    const refspec = `${details.commit}:refs/heads/${request.branch}`;
    return {
      name: 'push',
      log: `Pushing ${request.branch} to ${request.push}`,
      words: ['git', 'push', '--no-verify', '--no-follow-tags', '--', request.push ?? '', refspec],
      env: { GIT_TERMINAL_PROMPT: '0', GIT_DIR: details.gitDir ?? '' },
      timeoutMs: 10 * 60_000,
      outsideSandbox: true,
    };
  },
  async conclude({ store, work, command }) {
    const { push: remote = '', branch } = work.request;
    const { commit, remoteCommit } = work.details;
    const output = await readOutput(store, command, 4096);
    // Git can report a failure although the push arrived, so the remote is asked what it has.
    const onRemote = output.passed
      ? commit
      : await listRemoteBranches(await openGit(store, work), remote, [branch]).then(
          ({ commits }) => commits.get(branch),
          () => undefined,
        );
    if (onRemote === commit) return { event: done({ overtaken: false }), pushed: true, remoteCommit: commit };
    if (onRemote && onRemote !== remoteCommit) return { event: done({ overtaken: true }) };
    throw new OncelyError('work_failed', `The push ${describeFailure(output, command)}`);
  },
};
