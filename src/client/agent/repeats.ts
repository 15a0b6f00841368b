/** Derives execution IDs for an agent's requests, so that a repeated request does not run twice. */

import { digest } from '../../contracts/digest.ts';
import { tolerate } from '../../contracts/errors.ts';
import { type Execution, hasEnded, type Kind } from '../../contracts/execution.ts';
import { listExecutions } from '../../store/executions.ts';
import type { Backend } from '../backend.ts';

export interface Started {
  id: string;
  /** An earlier call started this execution, and this call did nothing. */
  repeated: boolean;
}

export const REPEAT_MINUTES = 10;

/**
 * The prefix of the IDs of executions that agents started in this project. It keeps them apart from the user's own IDs
 * and from other projects.
 */
export const ownPrefix = ({ cwd }: Backend): string => `agent-${digest(cwd).slice(0, 8)}-`;

export const isRecent = (time: string): boolean => Date.now() - Date.parse(time) < REPEAT_MINUTES * 60_000;

/**
 * Starts an execution unless the request is a repeat. The ID comes from the idempotency `key`, or without one from the
 * request's content and a counter, so repeats are recognised even after the MCP server restarts.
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
    // A conflict means that a file named in the request has changed since the last call, so this is a new request.
    const started = await attempt(`${stem}-${count}`).catch(tolerate('id_conflict'));
    if (started) return started;
  }
  return attempt(`${stem}-${count + 1}`);
}

/**
 * Whether an identical request should return this execution instead of starting a new one. A cancelled or failed
 * execution may be started again at once, except for a failed command, which may have had side effects.
 */
function countsAsRepeat({ kind, state, updatedAt }: Execution): boolean {
  if (!hasEnded(state)) return true;
  if (state === 'cancelled' || (state === 'failed' && kind !== 'command')) return false;
  return isRecent(updatedAt);
}
