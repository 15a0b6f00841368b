import type { Command } from 'commander';
import { collect, counted } from './options.ts';

export function withCorrectionOptions(command: Command): Command {
  return command
    .optionsGroup('Correcting the split (LINES is 12, 12-20, or notes.md:12-20):')
    .option('--take <lines>', 'file these lines, which were left out', collect)
    .option('--leave-out <lines>', 'leave out these lines, which were read as findings', collect)
    .option('--split <lines>', 'split a finding at its headings, items or paragraphs', collect)
    .option('--join <lines>', 'make one finding of a section that was split', collect)
    .option(
      '--reading <number>',
      'try another split: 2 is the next best, and 1 drops all corrections',
      counted,
    );
}
