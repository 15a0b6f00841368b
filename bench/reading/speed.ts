import type { readSource } from '../../src/sources/read.ts';

const SHAPES: Record<string, (number: number) => string> = {
  list: (number) => `- Widget ${number} leaks memory`,
  table: (number) =>
    `${number === 1 ? '| Issue | Severity |\n|--|--|\n' : ''}| Widget ${number} leaks | high |`,
  headings: (number) => `## ${number}. Widget ${number} leaks\n\nIt grows on each save.\n`,
  review: (number) =>
    `### ${number}. Widget ${number} leaks\n\n**Severity:** high\n**File:** \`src/w${number}.ts:12\`\n\nIt grows on each save.\n\n- one\n- two\n\n\`\`\`ts\nsave()\n\`\`\`\n`,
};
const ROUNDS = 5;

/** The least processor time of a few rounds, in milliseconds. Two sizes show whether it grows with the size alone. */
export async function timeReading(read: typeof readSource): Promise<Record<string, Record<string, number>>> {
  const table: Record<string, Record<string, number>> = {};
  for (const [shape, write] of Object.entries(SHAPES)) {
    const row: Record<string, number> = {};
    for (const count of [5000, 20_000]) {
      const bytes = Buffer.from(Array.from({ length: count }, (_, at) => write(at + 1)).join('\n'));
      const times: number[] = [];
      while (times.length < ROUNDS) {
        const before = process.cpuUsage();
        const { findings } = await read({ name: 'notes.md', bytes });
        times.push(process.cpuUsage(before).user / 1000);
        if (findings.length !== count)
          throw new Error(`The ${shape} gave ${findings.length} findings, not ${count}.`);
      }
      row[`${count} findings`] = Math.round(Math.min(...times));
    }
    table[shape] = row;
  }
  return table;
}
