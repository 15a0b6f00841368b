import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.max(Math.ceil(values.length * share) - 1, 0)];
}

/** Runs the contestants in turns, so that they meet the same machine, and gives each one's median time. `rest` comes before each turn. */
export async function race(rounds, contestants, rest = async () => {}) {
  const times = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, work] of Object.entries(contestants)) {
      await rest();
      times[name].push(await timed(() => work(round)));
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, values]) => [name, percentile(values, 0.5)]));
}

export function processorSeconds(pid) {
  if (process.platform === 'linux') {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    return (Number(fields[11]) + Number(fields[12])) / 100;
  }
  const time = execFileSync('ps', ['-o', 'time=', '-p', String(pid)], { encoding: 'utf8' });
  return time.split(':').reduce((total, part) => total * 60 + Number(part), 0);
}

export function residentMB(pid) {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) / 1024;
}

/** The most memory that a process holds while `work` runs. */
export async function peakMB(pid, work) {
  let peak = residentMB(pid);
  const sampling = setInterval(() => {
    peak = Math.max(peak, residentMB(pid));
  }, 500);
  await work().finally(() => clearInterval(sampling));
  return Math.max(peak, residentMB(pid));
}

/** Prints one figure, and where there is a goal whether it is met. */
export function report(what, value, unit, { atMost, detail } = {}) {
  const figure = `${value >= 100 ? value.toFixed(0) : value.toFixed(2)} ${unit}`;
  const verdict =
    atMost === undefined ? '' : `  ${value <= atMost ? 'holds' : 'FALLS SHORT'} (at most ${atMost})`;
  console.log(`${what.padEnd(68)}${figure.padStart(10)}${verdict}${detail ? `  [${detail}]` : ''}`);
}

export function reportRatio(what, ours, theirs, atMost) {
  report(what, ours / theirs, '×', { atMost, detail: `${ours.toFixed(0)} ms / ${theirs.toFixed(0)} ms` });
}
