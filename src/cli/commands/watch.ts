import type { Command } from 'commander';
import type { WatchOptions } from '../../client/index.ts';
import { type Context, chooser, conclude, print, showProgress } from '../context.ts';
import { collect, withExamples, withStartOptions } from '../options.ts';
import { queueView } from '../views/watch.ts';
import { withQueueOptions, withWorkOptions } from '../work-options.ts';

export type WatchFlags = WatchOptions & { dryRun?: boolean };

export function addWatchCommand(program: Command, context: Context): void {
  const watch = program
    .command('watch')
    .description('run `oncely work` in the background on each issue that has a label')
    .requiredOption('--label <name>', 'the label to watch for; only a person with write access may add it');
  withQueueOptions(watch)
    .option('--digest-at <time>', 'send a digest every day at this time, such as 08:00')
    .option(
      '--digest-to <channel>',
      'where to send the digest (default: the same as --remind-to); repeatable',
      collect,
    );
  withStartOptions(withWorkOptions(watch)).action((flags: WatchFlags) => runWatch(context, flags));
  withExamples(
    watch,
    'oncely watch --label agent --to origin --dry-run',
    'oncely watch --label agent --to origin --agent claude --auto --pull-request',
  ).addHelpText(
    'after',
    '\nThe watch runs in the background. `oncely show`, `pause`, `resume` and `cancel` take its ID.',
  );
}

export async function runWatch(context: Context, { dryRun, ...flags }: WatchFlags): Promise<void> {
  const options = { ...flags, choose: chooser(context), ...showProgress(context) };
  if (!dryRun) return (flags.detach ? print : conclude)(context, await context.oncely.watch(options));
  const queue = await context.oncely.watch({ ...options, dryRun });
  context.terminal.result(queue, () => queueView(queue));
}
