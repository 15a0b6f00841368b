import { activityInfo, cancellationSignal } from '@temporalio/activity';
import { roundOfStep } from '../contracts/command-step.ts';
import { forgetSecrets, readSecrets } from '../home/secrets.ts';
import type { CommandRequest } from '../processes/admit.ts';
import { CommandFolder } from '../processes/command-folder.ts';
import {
  awaitExit,
  awaitExitInTime,
  awaitGone,
  finish,
  killAll,
  startSupervised,
  terminate,
} from '../processes/supervised.ts';
import { readExecution } from '../store/executions.ts';
import { admitStored, type Dependencies, executionId } from './execution.ts';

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

/** The store's round would let a worker that was frozen stop the command of a retry. */
const ownRound = (): number => roundOfStep(activityInfo().activityId);

export function hostActivities({ store }: Dependencies) {
  const folder = (): CommandFolder => CommandFolder.of(store.home.root, executionId(), ownRound());

  return {
    async startCommand() {
      const id = executionId();
      const { request } = await readExecution<CommandRequest>(store, id);
      const { command, cwd, timeoutMs } = request;
      await startSupervised(folder(), {
        command,
        cwd,
        timeoutMs,
        env: await readSecrets(store.home, id),
      });
      // A worker that was frozen may get here after a retry has left its own environment.
      await store.atomically(async () => {
        if ((await readExecution(store, id)).round === ownRound()) await forgetSecrets(store.home, id);
      });
    },
    /** Returns whether other processes of the command may be left. */
    async awaitExit() {
      const { idleMs } = (await readExecution<CommandRequest>(store, executionId())).request;
      return awaitExit(folder(), cancellationSignal(), idleMs);
    },
    awaitExitInTime: () => awaitExitInTime(folder(), cancellationSignal()),
    terminate: () => terminate(folder()),
    awaitGone: () => awaitGone(folder(), cancellationSignal()),
    killAll: () => killAll(folder()),
    finishCommand: () => finish(folder()),
  };
}
