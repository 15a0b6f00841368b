/** Gives each of an agent's requests the ID that makes a repeat of it harmless. */

import { digest } from '../../contracts/digest.ts';
import { OncelyError } from '../../contracts/errors.ts';
import { type Execution, hasEnded, type Kind } from '../../contracts/execution.ts';
import { listExecutions } from '../../store/executions.ts';
import type { Backend } from '../backend.ts';

export interface Started {
  id: string;
  /** An earlier call started it, and this one did nothing. */
  repeated: boolean;
}

export const REPEAT_MINUTES = 10;

/** Marks what agents started in one project. Their keys can never meet the user's IDs, or another project's. */
export const ownPrefix = ({ cwd }: Backend): string => `agent-${digest(cwd).slice(0, 8)}-`;

export const isRecent = (time: string): boolean => Date.now() - Date.parse(time) < REPEAT_MINUTES * 60_000;

/** Without a key the ID comes from the request and a count, so it holds across servers and their restarts. */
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
    try {
      return await attempt(`${stem}-${count}`);
    } catch (error) {
      // The same words, but a file that they name has changed.
      if (!(error instanceof OncelyError && error.code === 'id_conflict')) throw error;
    }
  }
  return attempt(`${stem}-${count + 1}`);
}

/** A fetch or a filing that failed is safe to do again. A command that failed has still had its effects. */
function countsAsRepeat({ kind, state, updatedAt }: Execution): boolean {
  if (!hasEnded(state)) return true;
  if (state === 'cancelled' || (state === 'failed' && kind !== 'command')) return false;
  return isRecent(updatedAt);
}
