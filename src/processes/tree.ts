/** Finds every process that belongs to a command, in a way that is safe against reused PIDs. */

import { append } from '../contracts/collections.ts';
import { type Identity, isRunning, thisSystem } from './identity.ts';
import { type ProcessRow, readProcesses, startedWith } from './process-table.ts';

/**
 * The environment variable that marks a command's processes. Each command sets it to a unique value, which its
 * descendants inherit.
 */
export const TAG_VARIABLE = 'ONCELY_COMMAND';

const toIdentity = ({ pid, start }: ProcessRow): Identity => ({ ...thisSystem(), pid, start });

/**
 * Lists the processes in a process group. Call it right after the leader exits, because the group's ID may be reused
 * later.
 */
export function listProcessGroup(leader: number): Identity[] {
  return readProcesses()
    .filter(({ group, zombie }) => group === leader && !zombie)
    .map(toIdentity);
}

/**
 * Returns a command's running processes, with parents before their children. The search starts from `roots`, and from
 * every process that has `tag` in its environment. It then adds their descendants. If one of these processes leads a
 * process group, the whole group is added.
 */
export function findTree(roots: Identity[], tag: string): Identity[] {
  const rows = readProcesses().filter(({ zombie }) => !zombie);
  const children = new Map<number, ProcessRow[]>();
  for (const row of rows) for (const above of [row.parent, row.group]) append(children, above, row);
  const tagged = startedWith(`${TAG_VARIABLE}=${tag}`);

  const members = new Map<number, Identity>();
  const queue = [...roots, ...rows.filter(({ pid }) => tagged(pid)).map(toIdentity)];
  for (const candidate of queue) {
    // `isRunning` is checked after the process table was read. If the PID still belongs to the same process now, it
    // cannot have been reused in between. So the children that the table lists under this PID are really that
    // process's.
    if (members.has(candidate.pid) || !isRunning(candidate)) continue;
    members.set(candidate.pid, candidate);
    for (const child of children.get(candidate.pid) ?? []) queue.push(toIdentity(child));
  }
  return [...members.values()];
}
