/** The faults, and when each strikes. One that misses is not counted, and is tried again. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Dice } from './dice.ts';
import type { Stage } from './stage.ts';
import { breakStore, fillDisk, loseTemporalDatabase, terminateWorkflow } from './strikes/data.ts';
import {
  freezeEverything,
  interruptClient,
  killClient,
  killKeeper,
  killServer,
  killSupervisor,
  signalWorker,
} from './strikes/processes.ts';
import { spoilReply } from './strikes/replies.ts';
import type { Strike } from './strikes/strike.ts';
import { until } from './until.ts';

export type Tally = Record<string, { landed: number; inside: number }>;

const MS_PER_FAULT = 700;
/** The campaign ends once no fault has found anything to strike for this long. */
const PATIENCE_MS = 180_000;
/** Kills need no traffic. On a slow machine they would run ahead of the faults that do, and leave the system no time to recover. */
const MOST_OVERDUE = 20;

/** The control has no supervisor, and nothing to go on from but its workflows. */
const oncely = ({ control }: Stage): boolean => !control;

const FAULTS: Record<
  string,
  { weight: number; strike: Strike; needs?(stage: Stage, hasClients: boolean): boolean }
> = {
  'worker killed': { weight: 12, strike: signalWorker('SIGKILL') },
  'worker frozen': { weight: 16, strike: signalWorker('SIGSTOP', 200, 2000) },
  'worker frozen past its timeouts': { weight: 3, strike: signalWorker('SIGSTOP', 7000, 12_000) },
  'everything frozen': { weight: 2, strike: freezeEverything },
  'server killed': { weight: 3, strike: killServer },
  'keeper killed': { weight: 4, strike: killKeeper, needs: oncely },
  'supervisor killed': { weight: 6, strike: killSupervisor, needs: oncely },
  'client killed': { weight: 10, strike: killClient, needs: (_, hasClients) => hasClients },
  'client interrupted': {
    weight: 6,
    strike: interruptClient,
    needs: (stage, hasClients) => oncely(stage) && hasClients,
  },
  'workflow terminated': { weight: 12, strike: terminateWorkflow, needs: oncely },
  "Temporal's database lost": { weight: 1, strike: loseTemporalDatabase, needs: oncely },
  'reply dropped': { weight: 41, strike: spoilReply('drop') },
  'reply turned to 502': { weight: 41, strike: spoilReply('502') },
  'reply delayed': { weight: 38, strike: spoilReply('delay', 500, 6000) },
  'request held past its lease': { weight: 8, strike: spoilReply('late', 6000, 9000) },
  "store's writes failing": { weight: 26, strike: breakStore },
  'disk full': { weight: 4, strike: fillDisk, needs: ({ disk }) => disk !== undefined },
};

/** A workload of a fixed size, which needs no clients. Its faults are spread over its progress, and end with it. */
export interface Unattended {
  /** From 0 to 1. */
  progress(): number;
  over: AbortSignal;
}

/** Each kind follows a timetable of its own, so faults of different kinds overlap. */
export async function inflict(
  stage: Stage,
  seed: number,
  count: number,
  tally: Tally,
  unattended?: Unattended,
): Promise<void> {
  const [began, lengthMs] = [Date.now(), count * MS_PER_FAULT];
  const now = (): number => (unattended ? began + unattended.progress() * lengthMs : Date.now());
  const over = unattended?.over;
  const faults = Object.fromEntries(
    Object.entries(FAULTS).filter(([, { needs }]) => needs?.(stage, !unattended) ?? true),
  );
  const dealer = new Dice(seed, 'faults');
  const kinds = dealer.deal(faults);
  const timetable = Array.from({ length: count }, () => ({
    kind: kinds.next().value,
    at: began + dealer.between(0, lengthMs),
  })).sort((a, b) => a.at - b.at);
  let [landed, landedAt, givenUp] = [0, began, false];
  over?.addEventListener('abort', () => {
    givenUp = true;
  });

  await Promise.all(
    Object.entries(faults).map(async ([name, { strike }]) => {
      const counts = { landed: 0, inside: 0 };
      tally[name] = counts;
      for (const [place, { kind, at }] of timetable.entries()) {
        if (kind !== name) continue;
        await until(() => givenUp || (now() >= at && landed >= place - MOST_OVERDUE), Infinity);
        if (givenUp) return;
        const dice = new Dice(seed, `${name} ${counts.landed}`);
        let landing = await strike(stage, dice);
        for (const since = Date.now(); landing === 'missed'; landing = await strike(stage, dice)) {
          givenUp ||= Date.now() > Math.max(since, landedAt) + PATIENCE_MS;
          if (givenUp) return;
          await sleep(25);
        }
        [landed, landedAt] = [landed + 1, Date.now()];
        counts.landed++;
        if (landing === 'inside') counts.inside++;
        stage.note(`${name}, ${landing} an effect`);
      }
    }),
  );
}
