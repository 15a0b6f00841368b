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
 * Returns the running processes among `roots` and those with `tag` in their environment, with all their descendants and
 * the members of the process groups that they lead. Parents come before their children.
 */
export function findTree(roots: Identity[], tag: string): Identity[] {
  const rows = readProcesses().filter(({ zombie }) => !zombie);
  const children = new Map<number, ProcessRow[]>();
  for (const row of rows) for (const above of [row.parent, row.group]) append(children, above, row);
  const tagged = startedWith(`${TAG_VARIABLE}=${tag}`);

  const members = new Map<number, Identity>();
  const queue = [...roots, ...rows.filter(({ pid }) => tagged(pid)).map(toIdentity)];
  for (const candidate of queue) {
    // This check comes after the process table was read. If the process is still the same one now, the children listed
    // under its PID were really its own.
    if (members.has(candidate.pid) || !isRunning(candidate)) continue;
    members.set(candidate.pid, candidate);
    for (const child of children.get(candidate.pid) ?? []) queue.push(toIdentity(child));
  }
  return [...members.values()];
}
