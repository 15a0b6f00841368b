import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { link } from 'node:fs/promises';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandResult, CommandRun } from '../contracts/command.ts';
import { parseDuration } from '../contracts/duration.ts';
import { OncelyError } from '../contracts/errors.ts';
import { hasEnded } from '../contracts/execution.ts';
import { replaceFile } from '../home/durable-file.ts';
import { addSecrets, forgetSecrets } from '../home/secrets.ts';
import { CommandFolder } from '../processes/command-folder.ts';
import { addCommand, type CommandRequest, DEFAULT_GRACE_MS } from '../processes/command-request.ts';
import { environmentFor } from '../processes/environment.ts';
import { differsFromFed, feedStdin } from '../processes/feeder.ts';
import { OutputReader, readTail } from '../processes/output.ts';
import { idFor, readExecution, type StoredExecution, saveDetails } from '../store/executions.ts';
import type { Backend } from './backend.ts';
import type { KindHandler, LogChunk } from './kind.ts';
import { launch, relaunch } from './lifecycle.ts';
import { requireOwnHost } from './own-host.ts';
import { type StartOptions, waitFor } from './wait.ts';

export interface ExecOptions extends StartOptions {
  /** The program and its arguments. No shell reads them. */
  command: string[];
  /** Default: the client's. */
  cwd?: string;
  /** `NAME` passes on a variable that looks like a credential, and `NAME=VALUE` sets one. Default: the rest of this process's. */
  env?: string[];
  /** What the command reads. Default: nothing. */
  input?: string | Uint8Array;
  /** The command reads this process's stdin instead. */
  inheritStdin?: boolean;
  /** Such as `90s` or `10m`. Default: none. */
  timeout?: string;
  /** The time between TERM and KILL. Default: 5s. */
  grace?: string;
  /** Gets the output as it comes, and holds it up until its promise settles. */
  onOutput?: (chunk: LogChunk) => void | Promise<void>;
}

export interface CommandVerbs {
  /** Runs a command once. It outlives this client, the worker and the server. */
  exec(options: ExecOptions): Promise<CommandRun>;
}

const TAIL_BYTES = 64 * 1024;
const FOLLOW_MS = 25;

export function commandVerbs(backend: Backend): CommandVerbs {
  return {
    async exec(options) {
      const id = await storeCommand(backend, options);
      await launch(backend, id);
      if (!options.detach) {
        if (options.onOutput)
          for await (const chunk of followOutput(backend, id, options)) await options.onOutput(chunk);
        else await waitFor(backend, id, options);
      }
      return present(backend, await readExecution(await backend.store(), id));
    },
  };
}

async function storeCommand(backend: Backend, options: ExecOptions): Promise<string> {
  const { command, input, env: entries = [] } = options;
  const id = idFor(options.id);
  const cwd = resolve(backend.cwd, options.cwd ?? '.');
  if (!command[0] || command.some((word) => word.includes('\0'))) {
    throw new OncelyError('bad_input', 'Name a program to run, as in: oncely exec -- npm test');
  }
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new OncelyError('bad_input', `${cwd} is not a folder.`);
  const timeoutMs = options.timeout === undefined ? undefined : durationOf(options.timeout, '--timeout');
  const graceMs = options.grace === undefined ? DEFAULT_GRACE_MS : durationOf(options.grace, '--grace');
  const { env, withheld } = environmentFor(process.env, entries);
  const named = entries.map((entry) => entry.split('=')[0] ?? '');

  const store = await backend.store();
  await backend.engine();
  const folder = CommandFolder.of(backend.home.root, id, 0);
  // One transaction, so that nobody can start the command before its environment and its input are in place.
  const added = await store.atomically(async () => {
    const inputHash = input === undefined ? undefined : createHash('sha256').update(input).digest('hex');
    const spec = { command, cwd, timeoutMs, graceMs, named, withheld };
    if (!(await addCommand(store, id, spec, [entries, inputHash]))) return false;
    await folder.reset();
    await addSecrets(backend.home, id, { ...env, PWD: cwd });
    if (input !== undefined) await replaceFile(folder.stdin, input);
    else if (options.inheritStdin)
      await feedStdin(folder, { detached: options.detach ?? false, noted: options.id !== undefined });
    return true;
  });
  if (!added && options.inheritStdin && (await differsFromFed(folder)))
    throw new OncelyError(
      'id_conflict',
      `${id} was started with other input. Give a new ID, or read its output with: oncely log ${id}`,
    );
  return id;
}

export const commandKind: KindHandler = {
  present,

  async retry(backend, stored) {
    const { execution, round, request } = stored as StoredExecution<CommandRequest>;
    const { id, state } = execution;
    if (state !== 'failed' && state !== 'cancelled')
      throw new OncelyError('wrong_state', `${id} is ${state}, so there is nothing to run again.`);
    await requireOwnHost(backend, request, 'command');
    const [before, next] = [round, round + 1].map((number) =>
      CommandFolder.of(backend.home.root, id, number),
    ) as [CommandFolder, CommandFolder];
    const input = statSync(before.stdin, { throwIfNoEntry: false });
    // No environment is kept, so the command gets today's.
    const { env } = environmentFor(process.env, request.named);
    await relaunch(backend, id, {}, async () => {
      await next.reset();
      if (input?.isFile()) await link(before.stdin, next.stdin);
      await forgetSecrets(backend.home, id);
      await addSecrets(backend.home, id, { ...env, PWD: request.cwd });
      await saveDetails(await backend.store(), id, {});
    });
  },

  async *log(backend, stored, { follow, signal }) {
    const { execution, round, request } = stored as StoredExecution<CommandRequest>;
    await requireOwnHost(backend, request, 'command');
    yield* follow
      ? followOutput(backend, execution.id, { signal })
      : new OutputReader(CommandFolder.of(backend.home.root, execution.id, round).path).unread();
  },
};

async function* followOutput(
  backend: Backend,
  id: string,
  options: Pick<StartOptions, 'signal' | 'onProgress'>,
): AsyncIterable<LogChunk> {
  const { round } = await readExecution(await backend.store(), id);
  const reader = new OutputReader(CommandFolder.of(backend.home.root, id, round).path);
  const left = new AbortController();
  const signal = AbortSignal.any([left.signal, ...(options.signal ? [options.signal] : [])]);
  let over = false;
  const ended = waitFor(backend, id, { ...options, signal }, ({ state }) => hasEnded(state));
  const settled = ended.catch(() => {}).then(() => (over = true));
  try {
    for (; !over; await Promise.race([settled, sleep(FOLLOW_MS)])) yield* reader.unread();
    yield* reader.unread();
    await ended;
  } finally {
    left.abort();
  }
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

/** A bare number is seconds, as for timeout(1). */
function durationOf(text: string, flag: string): number {
  return parseDuration(/^[\d.]+$/.test(text) ? `${text}s` : text, flag);
}
