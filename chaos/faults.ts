/** The faults, and when each strikes. One that misses is not counted, and is tried again. */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { readState } from '../src/engine/state.ts';
import type { Identity } from '../src/processes/identity.ts';
import { sendSignal } from '../src/processes/signal.ts';
import type { Arrival, Gate, Mishap } from './aim.ts';
import type { Asked } from './clients.ts';
import { Dice } from './dice.ts';
import type { Stage } from './stage.ts';
import { EVERY_TABLE } from './store-breaker.ts';
import { tail } from './tail.ts';
import { until } from './until.ts';

/** `inside`: a receiver held a write, or a program ran, and the system had not heard how that ended. */
type Landing = 'inside' | 'outside' | 'missed';
type Fault = (stage: Stage, dice: Dice) => Promise<Landing>;

export type Tally = Record<string, { landed: number; inside: number }>;

const MS_PER_FAULT = 700;
/** A fault that finds nothing to strike for this long ends the campaign. */
const PATIENCE_MS = 180_000;
/** Kills need no traffic. On a slow machine they would run ahead of the faults that do, and leave the system no time to recover. */
const MOST_OVERDUE = 20;
const AIMED_PERCENT = 75;
const WRITES: Gate[] = ['Gitea', 'blind webhook', 'idempotent webhook'];
const EFFECTS: Gate[] = [...WRITES, 'program'];
const TABLES = ['ledger', 'findings', 'audit_lines', 'executions', 'deliveries', 'inbox', 'local_issues'];

const FAULTS: Record<string, { weight: number; strike: Fault }> = {
  'worker killed': { weight: 12, strike: signalWorker('SIGKILL') },
  'worker frozen': { weight: 16, strike: signalWorker('SIGSTOP', 200, 2000) },
  'worker frozen past its timeouts': { weight: 3, strike: signalWorker('SIGSTOP', 7000, 12_000) },
  'server killed': { weight: 3, strike: killServer },
  'client killed': { weight: 12, strike: killClient },
  'reply dropped': { weight: 41, strike: spoilReply('drop') },
  'reply turned to 502': { weight: 41, strike: spoilReply('502') },
  'reply delayed': { weight: 38, strike: spoilReply('delay', 500, 6000) },
  'request held past its lease': { weight: 8, strike: spoilReply('late', 6000, 9000) },
  "store's writes failing": { weight: 26, strike: breakStore },
};

export const KINDS_OF_FAULT: number = Object.keys(FAULTS).length;

/** Each kind follows a timetable of its own, so faults of different kinds overlap. */
export async function inflict(stage: Stage, seed: number, count: number, tally: Tally): Promise<void> {
  const began = Date.now();
  const dealer = new Dice(seed, 'faults');
  const kinds = dealer.deal(FAULTS);
  const timetable = Array.from({ length: count }, () => ({
    kind: kinds.next().value,
    at: began + dealer.between(0, count * MS_PER_FAULT),
  })).sort((a, b) => a.at - b.at);
  let [landed, givenUp] = [0, false];

  await Promise.all(
    Object.entries(FAULTS).map(async ([name, { strike }]) => {
      const counts = { landed: 0, inside: 0 };
      tally[name] = counts;
      for (const [place, { kind, at }] of timetable.entries()) {
        if (kind !== name) continue;
        await until(() => givenUp || (Date.now() >= at && landed >= place - MOST_OVERDUE), Infinity);
        if (givenUp) return;
        const dice = new Dice(seed, `${name} ${counts.landed}`);
        const landing = await until(async () => {
          const result = await strike(stage, dice);
          return result !== 'missed' && result;
        }, PATIENCE_MS);
        givenUp ||= !landing;
        if (!landing) return;
        landed++;
        counts.landed++;
        if (landing === 'inside') counts.inside++;
        stage.note(`${name}, ${landing} an effect`);
      }
    }),
  );
}

/** Waits for a receiver of the dice's choice first, since the busiest would otherwise get nearly every fault. */
async function arrivalAt({ aim }: Stage, dice: Dice, gates: Gate[]): Promise<Arrival | undefined> {
  return (await aim.next([dice.pick(gates)], 1500)) ?? aim.next(gates, 3000);
}

const maybeArrival = (stage: Stage, dice: Dice, gates: Gate[]): Promise<Arrival | undefined> | undefined =>
  dice.percent(AIMED_PERCENT) ? arrivalAt(stage, dice, gates) : undefined;

const frozen = new Set<number>();

function signalWorker(signal: 'SIGKILL' | 'SIGSTOP', leastMs = 0, mostMs = 0): Fault {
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

async function killServer(stage: Stage, dice: Dice): Promise<Landing> {
  const arrival = await maybeArrival(stage, dice, EFFECTS);
  const { server, ready } = (await readState(stage.home)) ?? {};
  const sent = server && ready?.server === server.pid && (await sendSignal(server, 'SIGKILL')) === 'sent';
  const inside = arrival?.isOpen();
  void arrival?.pass();
  return sent ? (inside ? 'inside' : 'outside') : 'missed';
}

/** Strikes a client that is in the middle of a request, and not one that only waits. */
async function killClient({ clients }: Stage, dice: Dice): Promise<Landing> {
  const signal = AbortSignal.timeout(3000);
  const [asked] = (await once(clients, 'asked', { signal }).catch(() => [])) as Asked[];
  if (!asked || asked.verb === 'wait') return 'missed';
  await sleep(dice.between(0, 2 ** dice.between(3, 9)));
  return asked.kill() ? 'outside' : 'missed';
}

function spoilReply(kind: Mishap['kind'], leastMs = 0, mostMs = 0): Fault {
  return async (stage, dice) => {
    const reads = kind !== 'late' && dice.percent(12);
    const arrival = await arrivalAt(stage, dice, reads ? ['read'] : WRITES);
    if (!(await arrival?.pass({ kind, ms: dice.between(leastMs, mostMs) }))) return 'missed';
    return reads ? 'outside' : 'inside';
  };
}

let storeFaults = 0;

/** It has landed once a worker or a client has logged this fault's own error. */
async function breakStore(stage: Stage, dice: Dice): Promise<Landing> {
  const message = `store fault ${++storeFaults}.`;
  const logs = stage.logs.map(tail);
  const felt = (): boolean => logs.some((gained) => gained().includes(message));
  const arrival = await maybeArrival(stage, dice, WRITES);
  await stage.breaker.fail(arrival && dice.percent(50) ? EVERY_TABLE : dice.pick(TABLES), message);
  const inside = arrival?.isOpen();
  void arrival?.pass();

  let landing: Landing = inside ? 'inside' : 'outside';
  if (!(await until(felt, 1000))) {
    await stage.breaker.fail(EVERY_TABLE, message);
    landing = (await until(felt, 2000)) ? 'outside' : 'missed';
  }
  await sleep(dice.between(0, 500));
  await stage.breaker.mend();
  return landing;
}
