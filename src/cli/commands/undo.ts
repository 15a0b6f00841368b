import type { Command } from 'commander';
import type { UndoOptions } from '../../client/index.ts';
import { askAndConclude } from '../ask.ts';
import { type Context, print, showProgress } from '../context.ts';
import { withExamples, withStartOptions } from '../options.ts';

export function addUndoCommand(program: Command, context: Context): void {
  const undo = program
    .command('undo')
    .description('undo what a run did, after showing the changes')
    .argument('<run>', 'the run, as `oncely list` shows it')
    .option('-y, --yes', 'undo it without asking');
  withStartOptions(undo).action(async (id: string, flags: UndoOptions) => {
    const run = await context.oncely.undo(id, { ...flags, ...showProgress(context) });
    if (flags.detach) print(context, run);
    else await askAndConclude(context, run);
  });
  withExamples(undo, 'oncely undo ID', 'oncely undo ID --yes');
}
