import { statSync } from 'node:fs';
import { link } from 'node:fs/promises';
import type { CommandResult, CommandRun } from '../contracts/command.ts';
import { OncelyError, wrongState } from '../contracts/errors.ts';
import type { LogChunk, WaitOptions } from '../contracts/options.ts';
import { addSecrets, forgetSecrets } from '../home/secrets.ts';
import type { ExecOptions } from '../processes/admit.ts';
import { admitCommand, type CommandRequest, checkCommand } from '../processes/admit.ts';
import { CommandFolder } from '../processes/command-folder.ts';
import { environmentFor } from '../processes/environment.ts';
import { differsFromFirstInput, feedStdin } from '../processes/feeder.ts';
import { OutputReader, readTail } from '../processes/output.ts';
import { idFor, readExecution, type StoredExecution, saveDetails } from '../store/executions.ts';
import type { Backend } from './backend.ts';
import type { KindHandler } from './kind.ts';
import { requireOwnHost } from './kind.ts';
import { launch, relaunch } from './lifecycle.ts';
import { followUntilEnd } from './wait.ts';

export interface CommandVerbs {
  /** Runs a command once. The command keeps running even if this client, the worker or the Temporal server dies. */
  exec(options: ExecOptions): Promise<CommandRun>;
}

const TAIL_BYTES = 64 * 1024;
const FOLLOW_MS = 25;

async function exec(backend: Backend, options: ExecOptions): Promise<CommandRun> {
  const { detach = false, onOutput } = options;
  const id = idFor(options.id);
  const checked = checkCommand(backend, options);
  const store = await backend.store();
  await backend.engine();
  const folder = CommandFolder.of(backend.home.root, id, 0);
  const added = await store.atomically(async () => {
    if (!(await admitCommand(store, id, checked))) return false;
    if (options.inheritStdin && options.input === undefined)
      await feedStdin(folder, { detached: detach, hashed: options.id !== undefined });
    return true;
  });
  if (!added && options.inheritStdin && (await differsFromFirstInput(folder)))
    throw new OncelyError(
      'id_conflict',
      `${id} was started with other input. Give a new ID, or read its output with: oncely log ${id}`,
    );

  await launch(backend, id, { ...options, detach: detach || Boolean(onOutput) });
  if (onOutput && !detach)
    for await (const chunk of followOutput(backend, id, options)) await onOutput(chunk);
  return present(backend, await readExecution(store, id));
}

export const command: KindHandler<CommandRun, CommandVerbs> = {
  verbs: (backend) => ({ exec: (options) => exec(backend, options) }),
  present,

  async retry(backend, stored: StoredExecution<CommandRequest>) {
    const { execution, round, request } = stored;
    const { id, state, partOf } = execution;
    if (partOf) throw wrongState(`${id} is a step of a work. Retry the work with: oncely retry ${partOf}`);
    if (state !== 'failed' && state !== 'cancelled')
      throw wrongState(`${id} is ${state}, so there is nothing to run again.`);
    await requireOwnHost(backend, stored);
    const before = CommandFolder.of(backend.home.root, id, round);
    const next = CommandFolder.of(backend.home.root, id, round + 1);
    const input = statSync(before.stdin, { throwIfNoEntry: false });
    // A command's environment variables are not kept after it ends, so a retry uses the caller's current variables.
    const { env } = environmentFor(process.env, request.named);
    await relaunch(backend, stored, async () => {
      await next.reset();
      if (input?.isFile()) await link(before.stdin, next.stdin);
      await forgetSecrets(backend.home, id);
      await addSecrets(backend.home, id, { ...env, PWD: request.cwd });
      await saveDetails(await backend.store(), id, {});
    });
  },

  async *log(backend, stored: StoredExecution<CommandRequest>, { follow, signal }) {
    const { execution, round } = stored;
    await requireOwnHost(backend, stored);
    yield* follow
      ? followOutput(backend, execution.id, { signal })
      : new OutputReader(CommandFolder.of(backend.home.root, execution.id, round).path).unread();
  },
};

async function* followOutput(backend: Backend, id: string, options: WaitOptions): AsyncIterable<LogChunk> {
  const { round } = await readExecution(await backend.store(), id);
  const reader = new OutputReader(CommandFolder.of(backend.home.root, id, round).path);
  yield* followUntilEnd(backend, id, options, FOLLOW_MS, () => reader.unread());
}

async function present(backend: Backend, stored: StoredExecution): Promise<CommandRun> {
  const { execution, round, request, details } = stored as StoredExecution<
    CommandRequest,
    Partial<CommandResult>
  >;
  const { command, cwd, withheld } = request;
  const { cut, ...tails } = await readTail(
    CommandFolder.of(backend.home.root, execution.id, round).path,
    TAIL_BYTES,
  );
  const unknown = { exitCode: null, signal: null, timedOut: false };
  return {
    ...execution,
    kind: 'command',
    ...unknown,
    ...details,
    command,
    cwd,
    withheld,
    ...tails,
    outputCut: cut,
  };
}
