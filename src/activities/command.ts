import { cancellationSignal } from '@temporalio/activity';
import { OncelyError } from '../contracts/errors.ts';
import { hasEnded } from '../contracts/execution.ts';
import { forgetSecrets, readSecrets } from '../home/secrets.ts';
import type { CommandRequest } from '../processes/admit.ts';
import { CommandFolder } from '../processes/command-folder.ts';
import {
  awaitExit,
  awaitGone,
  type CommandEnding,
  finish,
  killAll,
  type SignalResult,
  startSupervised,
  terminate,
} from '../processes/supervised.ts';
import { findExecution, readExecution } from '../store/executions.ts';
import { type Dependencies, executionId } from './execution.ts';

export type { CommandEnding };

export interface CommandActivities {
  admitCommand(): Promise<Pick<CommandRequest, 'queue' | 'timeoutMs' | 'graceMs'> & { round: number }>;
}

/** These run on the queue of the command's own host. */
export interface CommandHostActivities {
  startCommand(): Promise<void>;
  /** Returns whether other processes of the command may be left. */
  awaitExit(): Promise<boolean>;
  terminate(): Promise<SignalResult>;
  awaitGone(): Promise<void>;
  killAll(): Promise<SignalResult & { survivors: number[] }>;
  finishCommand(): Promise<CommandEnding>;
}

export function mainActivities({ store }: Dependencies): CommandActivities {
  return {
    async admitCommand() {
      const stored = await findExecution<CommandRequest>(store, executionId());
      if (stored?.execution.kind !== 'command' || hasEnded(stored.execution.state)) {
        throw new OncelyError(
          'not_allowed',
          'A command is started only by `oncely exec`, `oncely retry` or the SDK.',
        );
      }
      const { queue, timeoutMs, graceMs } = stored.request;
      return { queue, timeoutMs, graceMs, round: stored.round };
    },
  };
}

export function hostActivities({ store }: Dependencies): CommandHostActivities {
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
    awaitExit: async () => awaitExit(await folder(), cancellationSignal()),
    terminate: async () => terminate(await folder()),
    awaitGone: async () => awaitGone(await folder(), cancellationSignal()),
    killAll: async () => killAll(await folder()),
    finishCommand: async () => finish(await folder()),
  };
}
