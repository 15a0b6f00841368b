import { commandStatus } from '../contracts/command-status.ts';
import type { Status } from '../contracts/execution.ts';
import type { StoredExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { DEFAULT_GRACE_MS } from './admit.ts';
import { CommandFolder } from './command-folder.ts';
import { awaitGone, finish, killAll, terminate } from './supervised.ts';

/** Kills the processes of a command whose workflow is gone, so that a retry does not run alongside them. */
export async function prepare(store: Store, { execution, round }: StoredExecution): Promise<void> {
  const folder = CommandFolder.of(store.home.root, execution.id, round);
  await terminate(folder);
  await awaitGone(folder, AbortSignal.timeout(DEFAULT_GRACE_MS)).catch(() => {});
  await killAll(folder);
}

/**
 * Handles a command whose workflow was lost. If the command had already exited by itself, this returns its real
 * status, so that the user is not told to run it again. Otherwise it returns undefined.
 */
export async function abandon(
  store: Store,
  { execution, round }: StoredExecution,
): Promise<Status | undefined> {
  const ending = await finish(CommandFolder.of(store.home.root, execution.id, round));
  const byItself = !ending.interrupted && (ending.exitCode ?? ending.signal) !== null;
  return byItself ? commandStatus(execution.id, ending, { timedOut: false }) : undefined;
}
