import { commandStatus } from '../contracts/command-status.ts';
import type { Status } from '../contracts/execution.ts';
import type { StoredExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { DEFAULT_GRACE_MS } from './admit.ts';
import { CommandFolder } from './command-folder.ts';
import { awaitGone, finish, killAll, terminate } from './supervised.ts';

/** Stops a command that has no workflow any more, so that a retry does not run beside it. */
export async function prepare(store: Store, { execution, round }: StoredExecution): Promise<void> {
  const folder = CommandFolder.of(store.home.root, execution.id, round);
  await terminate(folder);
  await awaitGone(folder, AbortSignal.timeout(DEFAULT_GRACE_MS)).catch(() => {});
  await killAll(folder);
}

/** A command that had ended by itself keeps its own status, so that nobody is advised to run it again. */
export async function abandon(
  store: Store,
  { execution, round }: StoredExecution,
): Promise<Status | undefined> {
  const ending = await finish(CommandFolder.of(store.home.root, execution.id, round));
  const byItself = !ending.interrupted && (ending.exitCode ?? ending.signal) !== null;
  return byItself ? commandStatus(execution.id, ending, { timedOut: false }) : undefined;
}
