/**
 * Derives an ID from each request of a coding agent, so that a repeated request does not run twice. An execution is
 * oncely's record of one request, such as a reminder or a command.
 */

import { digest } from '../../contracts/digest.ts';
import { tolerate } from '../../contracts/errors.ts';
import { type Execution, hasEnded, type Kind } from '../../contracts/execution.ts';
import { listExecutions } from '../../store/executions.ts';
import type { Backend } from '../backend.ts';

export interface Started {
  id: string;
  /** True if an earlier call started this execution, so this call did nothing. */
  repeated: boolean;
}

export const REPEAT_MINUTES = 10;

/**
 * Returns the prefix for the IDs of an agent's executions. The prefix depends on the project folder. It prevents
 * clashes with IDs that the user chooses, and with IDs from agents in other folders.
 */
export const ownPrefix = ({ cwd }: Backend): string => `agent-${digest(cwd).slice(0, 8)}-`;

export const isRecent = (time: string): boolean => Date.now() - Date.parse(time) < REPEAT_MINUTES * 60_000;

/**
 * Starts an execution unless the request is a repeat. The ID is derived from the idempotency `key`. Without a key, it
 * is derived from the request's content and a counter. Either way, a repeat is recognised even after the MCP server
 * restarts.
 */
export async function startOnce(
  backend: Backend,
  kind: Kind,
  key: string | undefined,
  request: object,
  start: (id: string) => Promise<unknown>,
): Promise<Started> {
  const store = await backend.store();
  const stem = ownPrefix(backend) + digest(kind, key ?? request).slice(0, 16);
  const find = async (id: string): Promise<Execution | undefined> => (await listExecutions(store, { id }))[0];
  const attempt = async (id: string): Promise<Started> => {
    const repeated = Boolean(await find(id));
    await start(id);
    return { id, repeated };
  };
  if (key !== undefined) return attempt(stem);

  let count = 1;
  while (await find(`${stem}-${count + 1}`)) count++;
  const latest = await find(`${stem}-${count}`);
  if (!latest || countsAsRepeat(latest)) {
    // Starting under the old ID fails with `id_conflict` if an input file has changed since the last call. The request
    // then counts as a new one.
    const started = await attempt(`${stem}-${count}`).catch(tolerate('id_conflict'));
    if (started) return started;
  }
  return attempt(`${stem}-${count + 1}`);
}

/**
 * Returns true if an identical request should get this execution back instead of starting a new one. That holds while
 * the execution is unfinished, and for REPEAT_MINUTES afterwards. It does not hold after a cancel or a failure, except
 * for a failed command, which may have had side effects.
 */
function countsAsRepeat({ kind, state, updatedAt }: Execution): boolean {
  if (!hasEnded(state)) return true;
  if (state === 'cancelled' || (state === 'failed' && kind !== 'command')) return false;
  return isRecent(updatedAt);
}
