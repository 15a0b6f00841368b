import type { Tally } from './faults.ts';
import type { Records, Verdict } from './judge.ts';

const EXAMPLES = 5;

const row = (name: string, ...figures: (number | string)[]): string =>
  name.padEnd(48) + figures.map((figure) => String(figure).padStart(8)).join('');

export function totalOf(tally: Tally, figure: 'landed' | 'inside'): number {
  return Object.values(tally).reduce((sum, kind) => sum + kind[figure], 0);
}

export function report(tally: Tally, { orders }: Records, { failures, remarks }: Verdict): string {
  const sum = (count: (order: Records['orders'][number]) => number): number =>
    orders.reduce((total, order) => total + count(order), 0);
  return [
    row('Faults', 'landed', 'inside'),
    ...Object.entries(tally).map(([kind, { landed, inside }]) => row(`  ${kind}`, landed, inside)),
    row('  all', totalOf(tally, 'landed'), totalOf(tally, 'inside')),
    'Asked for',
    row(
      '  executions',
      sum(({ executions }) => Object.keys(executions).length),
    ),
    row(
      '  effects',
      sum(({ effects }) => effects.length),
    ),
    'Failures',
    ...Object.entries(failures).flatMap(([name, found]) => [
      row(`  ${name}`, found.length),
      ...found.slice(0, EXAMPLES).map((example) => `    ${example}`),
    ]),
    'Within the promise',
    ...Object.entries(remarks).map(([name, found]) => row(`  ${name}`, found.length)),
  ].join('\n');
}
