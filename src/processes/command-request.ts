import { basename } from 'node:path';
import { digest } from '../contracts/digest.ts';
import { type Home, homeId } from '../home/home.ts';
import { addExecution } from '../store/executions.ts';
import type { Store } from '../store/store.ts';

export interface CommandSpec {
  command: string[];
  cwd: string;
  /** Default: none. */
  timeoutMs?: number;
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

/** Only workers of this home poll it, as only they can see its commands' folders and processes. */
export async function hostQueue(home: Home): Promise<string> {
  return `oncely-host-${await homeId(home)}`;
}

/** Stores a command for this host. `also` is whatever else tells it from another. Returns false if it is stored already. */
export async function addCommand(
  store: Store,
  id: string,
  spec: CommandSpec,
  also?: unknown,
): Promise<boolean> {
  const { command, cwd, timeoutMs, graceMs, named } = spec;
  const [program = '', verb = ''] = command;
  const request: CommandRequest = { ...spec, queue: await hostQueue(store.home) };
  return addExecution(store, {
    id,
    request,
    kind: 'command',
    // The summary enters the history, and arguments may hold secrets: only a subcommand is shown.
    summary:
      spec.partOf?.as ?? (/^[a-z]{2,12}$/.test(verb) ? `${basename(program)} ${verb}` : basename(program)),
    partOf: spec.partOf?.id,
    requestDigest: digest(command, cwd, timeoutMs, graceMs, named, also),
    input: {},
  });
}
