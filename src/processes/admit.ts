/** Checks a request to run a program, and stores it with its environment and its input. */

import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { digest } from '../contracts/digest.ts';
import { parseDuration } from '../contracts/duration.ts';
import { badInput } from '../contracts/errors.ts';
import type { LogChunk, StartOptions } from '../contracts/options.ts';
import { replaceFile } from '../home/durable-file.ts';
import { type Caller, hostQueue } from '../home/home.ts';
import { addSecrets } from '../home/secrets.ts';
import { addExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';
import { CommandFolder } from './command-folder.ts';
import { environmentFor } from './environment.ts';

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

export interface CommandSpec {
  command: string[];
  cwd: string;
  /** Default: none. */
  timeoutMs?: number;
  /** It is stopped once it has written nothing for this long. Default: never. */
  idleMs?: number;
  graceMs: number;
  /** Names that were passed with `--env`. The environment itself is among the execution's secrets. */
  named: string[];
  withheld: string[];
  /** The work that it is a step of, and what to call that step. */
  partOf?: { id: string; as: string };
}

export interface CommandRequest extends CommandSpec {
  queue: string;
}

export const DEFAULT_GRACE_MS = 5000;

export interface NewCommand {
  spec: CommandSpec;
  env: Record<string, string>;
  input?: string | Uint8Array;
  /** Whatever else tells it from another request under the same ID. */
  identity?: unknown;
}

export function checkCommand(caller: Caller, options: ExecOptions): NewCommand {
  const { command, input, env: entries = [] } = options;
  const cwd = resolve(caller.cwd, options.cwd ?? '.');
  if (!command[0] || command.some((word) => word.includes('\0'))) {
    throw badInput('Name a program to run, as in: oncely exec -- npm test');
  }
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw badInput(`${cwd} is not a folder.`);
  const timeoutMs = options.timeout === undefined ? undefined : durationOf(options.timeout, '--timeout');
  const graceMs = options.grace === undefined ? DEFAULT_GRACE_MS : durationOf(options.grace, '--grace');
  const { env, withheld } = environmentFor(caller.env, entries);
  const named = entries.map((entry) => entry.split('=')[0] ?? '');

  const inputHash = input === undefined ? undefined : createHash('sha256').update(input).digest('hex');
  return {
    spec: { command, cwd, timeoutMs, graceMs, named, withheld },
    env,
    input,
    identity: [entries, inputHash],
  };
}

/**
 * Stores a command for this host, and returns false if it is stored already. It is one transaction, so that nobody
 * can start the command before its environment and its input are in place.
 */
export function admitCommand(
  store: Store,
  id: string,
  { spec, env, input, identity }: NewCommand,
): Promise<boolean> {
  const { command, cwd, timeoutMs, graceMs, named } = spec;
  const [program = '', verb = ''] = command;
  return store.atomically(async () => {
    const added = await addExecution(store, {
      id,
      request: { ...spec, queue: await hostQueue(store.home) } satisfies CommandRequest,
      kind: 'command',
      // The summary enters the history, and arguments may hold secrets: only a subcommand is shown.
      summary:
        spec.partOf?.as ?? (/^[a-z]{2,12}$/.test(verb) ? `${basename(program)} ${verb}` : basename(program)),
      partOf: spec.partOf?.id,
      requestDigest: digest(command, cwd, timeoutMs, graceMs, named, identity),
      input: {},
    });
    if (!added) return false;
    const folder = CommandFolder.of(store.home.root, id, 0);
    await folder.reset();
    await addSecrets(store.home, id, { ...env, PWD: cwd });
    if (input !== undefined) await replaceFile(folder.stdin, input);
    return true;
  });
}

/** A bare number is seconds, as for timeout(1). */
function durationOf(text: string, flag: string): number {
  return parseDuration(/^[\d.]+$/.test(text) ? `${text}s` : text, flag);
}
