/** `npm run chaos`. docs/crash-campaign.md says what it does. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { runCampaign } from './campaign.ts';
import { withOwnMounts } from './disk.ts';
import type { Tally } from './faults.ts';
import { replayHistories } from './histories.ts';
import { judge } from './judge.ts';
import { judgeNight } from './night/judge.ts';
import { runNight } from './night/run.ts';
import { type Findings, report, totalOf } from './report.ts';
import { type Stage, setStage } from './stage.ts';

const atLeast =
  (least: number) =>
  (text: string): number => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number of at least ${least}.`);
  };

const command = new Command('npm run chaos --')
  .requiredOption('--seed <number>', 'chooses the orders and the faults', atLeast(0))
  .option('--faults <count>', 'how many must land', atLeast(1), 1000)
  .option('--control', 'run plain Temporal workflows in place of oncely', false)
  .option('--postgres', 'keep the store in PostgreSQL', false)
  .addOption(
    new Option('--night', 'have watches work through 50 issues, and end the faults with them').conflicts(
      'control',
    ),
  )
  .parse();
const options = command.opts<{
  seed: number;
  faults: number;
  control: boolean;
  postgres: boolean;
  night?: true;
}>();
if (process.platform !== 'linux') command.error('The campaign reads /proc, so it runs only on Linux.');

const ownMounts = Boolean(process.env.CHAOS_OWN_MOUNTS);
if (!ownMounts) {
  const [program, ...args] = withOwnMounts() ?? [];
  const env = { ...process.env, CHAOS_OWN_MOUNTS: 'yes' };
  if (program) {
    const inner = spawn(program, args, { stdio: 'inherit', env });
    for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => inner.kill(signal));
    process.exit((await once(inner, 'exit'))[0] ?? 1);
  }
  console.error('No disk is filled: `unshare --mount` is not allowed here.');
}

const began = Date.now();
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'oncely-chaos-')));
const undoings: (() => unknown)[] = [];

async function campaign(): Promise<boolean> {
  const { seed, faults, control } = options;
  console.error(`Seed ${seed}, on ${control ? 'the control' : 'oncely'}, in ${folder}`);
  const stage = await setStage(folder, { ...options, ownMounts }, (undo) => undoings.push(undo));
  const { tally, records, verdict, checked } = await (options.night ? night : workload)(stage);
  if (!control) {
    const { failures, count } = await replayHistories(stage);
    verdict.failures['histories that do not replay'] = failures;
    checked.histories = count;
  }
  writeFileSync(join(folder, 'verdict.json'), JSON.stringify({ verdict, tally, records }, null, 2));
  console.log(report(tally, checked, verdict));
  console.log(`It took ${Math.round((Date.now() - began) / 1000)} s.`);
  const short = options.night ? 0 : faults - totalOf(tally, 'landed');
  if (short > 0) console.log(`${short} faults found nothing to strike.`);
  return short === 0 && Object.values(verdict.failures).every((found) => found.length === 0);
}

interface Outcome {
  tally: Tally;
  records: object;
  verdict: Findings;
  checked: Record<string, number>;
}

async function workload(stage: Stage): Promise<Outcome> {
  const { tally, records } = await runCampaign(stage, options.seed, options.faults);
  const executions = records.orders.flatMap((order) => Object.keys(order.executions)).length;
  const effects = records.orders.flatMap((order) => order.effects).length;
  return { tally, records, verdict: judge(records), checked: { executions, effects } };
}

async function night(stage: Stage): Promise<Outcome> {
  const { tally, records } = await runNight(stage, options.seed, options.faults);
  return { tally, records, verdict: judgeNight(records), checked: { issues: records.issues.length } };
}

// The engine is detached, so it would outlive any other way out.
const brokenOff = new Promise<never>((_, reject) => {
  for (const event of ['SIGINT', 'SIGTERM', 'uncaughtException']) process.on(event, reject);
});
const passed = await Promise.race([campaign(), brokenOff]).catch((error: unknown) => console.error(error));
for (const undo of undoings.reverse()) await Promise.resolve().then(undo).catch(console.error);
if (passed) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
else console.log(`Failed. The records and logs are kept in ${folder}`);
process.exit(passed ? 0 : 1);
