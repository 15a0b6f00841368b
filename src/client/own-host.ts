import { OncelyError } from '../contracts/errors.ts';
import { hostQueue } from '../processes/command-request.ts';
import type { Backend } from './backend.ts';

/** A command's folder and a work's worktree are only where it was asked for. `what` names it in the refusal. */
export async function requireOwnHost(
  { home }: Backend,
  { queue }: { queue: string },
  what: string,
): Promise<void> {
  if (queue === (await hostQueue(home))) return;
  throw new OncelyError('wrong_state', `This ${what} belongs to another machine or home. Ask there.`);
}
