import type { Tally } from './faults.ts';

/** What a judge has found, with a line for each case. */
export type Findings = Record<'failures' | 'remarks', Record<string, string[]>>;

const EXAMPLES = 5;

const row = (name: string, ...figures: (number | string)[]): string =>
  name.padEnd(48) + figures.map((figure) => String(figure).padStart(8)).join('');

export function totalOf(tally: Tally, figure: 'landed' | 'inside'): number {
  return Object.values(tally).reduce((sum, kind) => sum + kind[figure], 0);
}

export function report(
  tally: Tally,
  checked: Record<string, number>,
  { failures, remarks }: Findings,
): string {
  return [
    row('Faults', 'landed', 'inside'),
    ...Object.entries(tally).map(([kind, { landed, inside }]) => row(`  ${kind}`, landed, inside)),
    row('  all', totalOf(tally, 'landed'), totalOf(tally, 'inside')),
    'Checked',
    ...Object.entries(checked).map(([name, count]) => row(`  ${name}`, count)),
    'Failures',
    ...Object.entries(failures).flatMap(([name, found]) => [
      row(`  ${name}`, found.length),
      ...found.slice(0, EXAMPLES).map((example) => `    ${example}`),
    ]),
    'Within the promise',
    ...Object.entries(remarks).map(([name, found]) => row(`  ${name}`, found.length)),
  ].join('\n');
}
