/** Strikes that signal a process of the system. */
import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readState } from '../../src/engine/state.ts';
import { CommandFolder } from '../../src/processes/command-folder.ts';
import { type Identity, isRunning } from '../../src/processes/identity.ts';
import { sendSignal } from '../../src/processes/signal.ts';
import { findTree } from '../../src/processes/tree.ts';
import { findExecution, listLive } from '../../src/store/executions.ts';
import type { Asked } from '../clients.ts';
import type { Dice } from '../dice.ts';
import type { Stage } from '../stage.ts';
import { until } from '../until.ts';
import { aimed, EFFECTS, type Landing, maybeArrival, type Strike } from './strike.ts';

const kill = async (victim: Identity | undefined): Promise<boolean> =>
  victim !== undefined && (await sendSignal(victim, 'SIGKILL')) === 'sent';

const frozen = new Set<number>();

export function signalWorker(signal: 'SIGKILL' | 'SIGSTOP', leastMs = 0, mostMs = 0): Strike {
  return async (stage, dice) => {
    const arrival = await maybeArrival(stage, dice, EFFECTS);
    const awake = (await stage.workers.ready()).filter(({ pid }) => !frozen.has(pid));
    const sender = awake.find(({ pid }) => arrival?.isFrom(pid));
    const inside = sender && arrival?.isOpen();
    const worker: Identity | undefined = sender ?? dice.pick(awake);
    if (worker) frozen.add(worker.pid);
    const sent = worker && (await sendSignal(worker, signal)) === 'sent';
    void arrival?.pass();
    if (sent && signal === 'SIGSTOP') {
      await sleep(dice.between(leastMs, mostMs));
      await sendSignal(worker, 'SIGCONT');
    }
    if (worker) frozen.delete(worker.pid);
    return sent ? (inside ? 'inside' : 'outside') : 'missed';
  };
}

/** As a laptop's sleep does: the receivers and the clock go on. */
export async function freezeEverything(stage: Stage, dice: Dice): Promise<Landing> {
  let sleepers: Identity[] = [];
  const landing = await aimed(stage, dice, async () => {
    const { keeper, server, worker } = (await readState(stage.home)) ?? {};
    const supervisors = (await supervisorsOf(stage)).map(({ supervisor }) => supervisor);
    const roots = [keeper, server, worker, ...(await stage.workers.ready()), ...stage.clients.all()];
    sleepers = findTree([...roots.filter((root) => root !== undefined), ...supervisors], 'no command');
    await Promise.all(sleepers.map((sleeper) => sendSignal(sleeper, 'SIGSTOP')));
    return true;
  });
  await sleep(dice.between(3000, 12_000));
  await Promise.all(sleepers.map((sleeper) => sendSignal(sleeper, 'SIGCONT')));
  return landing;
}

export async function readyServer({ home }: Stage): Promise<Identity | undefined> {
  const { server, ready } = (await readState(home)) ?? {};
  return ready?.server === server?.pid && isRunning(server) ? server : undefined;
}

export const killServer: Strike = (stage, dice) =>
  aimed(stage, dice, async () => kill(await readyServer(stage)));

export const killKeeper: Strike = (stage, dice) =>
  aimed(stage, dice, async () => kill((await readState(stage.home))?.keeper));

export async function killSupervisor(stage: Stage): Promise<Landing> {
  const arrival = await stage.aim.next(['program'], 3000);
  const found = (await supervisorsOf(stage)).find(({ supervisor }) => arrival?.isFrom(supervisor.pid));
  if (!found || !(await kill(found.supervisor))) return 'missed';
  stage.struck.push(found.id);
  return arrival?.isOpen() ? 'inside' : 'outside';
}

async function supervisorsOf({ store, home }: Stage): Promise<{ id: string; supervisor: Identity }[]> {
  const found = [];
  for (const { id } of await listLive(store, 'command')) {
    const folder = CommandFolder.allOf(home.root, id);
    for (const round of await readdir(folder).catch(() => [])) {
      const supervisor = (await new CommandFolder(join(folder, round)).read('claim'))?.supervisor;
      if (supervisor && isRunning(supervisor)) found.push({ id, supervisor });
    }
  }
  return found;
}

async function nextAsked({ clients }: Stage): Promise<Asked | undefined> {
  return (await once(clients, 'asked', { signal: AbortSignal.timeout(3000) }).catch(() => []))[0];
}

/** Strikes a client that is in the middle of a request, and not one that only waits. */
export async function killClient(stage: Stage, dice: Dice): Promise<Landing> {
  const asked = await nextAsked(stage);
  if (!asked || asked.verb === 'wait') return 'missed';
  await sleep(dice.between(0, 2 ** dice.between(3, 9)));
  return asked.kill() ? 'outside' : 'missed';
}

/** Ctrl-C once the request is stored, by a user who does not ask again. Only the worker can then start it. */
export async function interruptClient(stage: Stage): Promise<Landing> {
  const asked = await nextAsked(stage);
  if (!asked?.starts) return 'missed';
  const id = asked.starts;
  const stored = await until(() => findExecution(stage.store, id), 3000, 1);
  return stored && !stored.started && asked.interrupt() ? 'outside' : 'missed';
}
