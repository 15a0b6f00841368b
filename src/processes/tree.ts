/** Finds every process that belongs to a command, without trusting a PID or a process group's number. */
import { type Identity, isRunning, thisSystem } from './identity.ts';
import { type ProcessRow, readProcesses, startedWith } from './process-table.ts';

/** Every process of a command inherits this variable, with a value of that command's own. */
export const TAG_VARIABLE = 'ONCELY_COMMAND';

const identityOf = ({ pid, start }: ProcessRow): Identity => ({ ...thisSystem(), pid, start });

/** Only for a leader that has ended this very moment: later its number may be another group's. */
export function groupOf(leader: number): Identity[] {
  return readProcesses()
    .filter(({ group, zombie }) => group === leader && !zombie)
    .map(identityOf);
}

/**
 * The roots that still run, the processes that carry the tag, all their descendants, and the process groups that
 * any of these lead. Parents come first.
 */
export function findTree(roots: Identity[], tag: string): Identity[] {
  const rows = readProcesses().filter(({ zombie }) => !zombie);
  const children = new Map<number, ProcessRow[]>();
  for (const row of rows) {
    for (const above of [row.parent, row.group]) {
      const siblings = children.get(above) ?? [];
      children.set(above, siblings);
      siblings.push(row);
    }
  }
  const tagged = startedWith(`${TAG_VARIABLE}=${tag}`);

  const members = new Map<number, Identity>();
  const queue = [...roots, ...rows.filter(({ pid }) => tagged(pid)).map(identityOf)];
  for (const candidate of queue) {
    // Checked after the table was read: only then did its number mean this process while its children were listed.
    if (members.has(candidate.pid) || !isRunning(candidate)) continue;
    members.set(candidate.pid, candidate);
    for (const child of children.get(candidate.pid) ?? []) queue.push(identityOf(child));
  }
  return [...members.values()];
}
