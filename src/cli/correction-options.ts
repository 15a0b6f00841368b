import type { Command } from 'commander';
import { collect, counted } from './options.ts';

export function withCorrectionOptions(command: Command): Command {
  return command
    .optionsGroup('Correcting the split (LINES is 12, 12-20, or notes.md:12-20):')
    .option('--take <lines>', 'take in what was left out', collect)
    .option('--leave-out <lines>', 'leave out what was taken for findings', collect)
    .option('--split <lines>', 'split a finding at its headings, items or paragraphs', collect)
    .option('--join <lines>', 'make one finding of a section that was split', collect)
    .option('--reading <number>', '2 is the next best reading; 1 drops all corrections', counted);
}
