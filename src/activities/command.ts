import { cancellationSignal } from '@temporalio/activity';
import { forgetSecrets, readSecrets } from '../home/secrets.ts';
import type { CommandRequest } from '../processes/admit.ts';
import { CommandFolder } from '../processes/command-folder.ts';
import {
  awaitExit,
  awaitGone,
  type CommandEnding,
  finish,
  killAll,
  startSupervised,
  terminate,
} from '../processes/supervised.ts';
import { readExecution } from '../store/executions.ts';
import { admitStored, type Dependencies, executionId } from './execution.ts';

export type { CommandEnding };

export type CommandActivities = ReturnType<typeof mainActivities>;

/** These run on the queue of the command's own host. */
export type CommandHostActivities = ReturnType<typeof hostActivities>;

export function mainActivities({ store }: Dependencies) {
  return {
    async admitCommand() {
      const stored = await admitStored<CommandRequest>(store, 'command', 'exec');
      const { queue, timeoutMs, graceMs } = stored.request;
      return { queue, timeoutMs, graceMs, round: stored.round };
    },
  };
}

export function hostActivities({ store }: Dependencies) {
  const folder = async (): Promise<CommandFolder> =>
    CommandFolder.of(store.home.root, executionId(), (await readExecution(store, executionId())).round);

  return {
    async startCommand() {
      const { command, cwd } = (await readExecution<CommandRequest>(store, executionId())).request;
      await startSupervised(await folder(), {
        command,
        cwd,
        env: await readSecrets(store.home, executionId()),
      });
      await forgetSecrets(store.home, executionId());
    },
    /** Returns whether other processes of the command may be left. */
    awaitExit: async () => awaitExit(await folder(), cancellationSignal()),
    terminate: async () => terminate(await folder()),
    awaitGone: async () => awaitGone(await folder(), cancellationSignal()),
    killAll: async () => killAll(await folder()),
    finishCommand: async () => finish(await folder()),
  };
}
