import type { Command } from 'commander';
import type { WorkOptions } from '../../client/index.ts';
import { askAndConclude } from '../ask.ts';
import { type Context, print, showProgress } from '../context.ts';
import { collect, counted, targetOption, withExamples, withStartOptions } from '../options.ts';
import { chooser } from '../target-chooser.ts';

export function addWorkCommand(program: Command, context: Context): void {
  const work = program
    .command('work')
    .description('have an agent take an issue from a diagnosis to a verified change')
    .argument('<number>', "the issue's number", counted)
    .requiredOption('--agent <name>', 'claude, codex, opencode, or a name in your settings')
    .option('--verify <command>', 'a shell line that must succeed; its output goes back to the agent')
    .addOption(targetOption())
    .option('--rounds <count>', 'how often the agent may try to pass it (default: 3)', counted)
    .option('--timeout <duration>', 'for each run of the agent and of --verify (default: 1h)')
    .option('--env <name>', 'pass a variable that looks like a credential', collect)
    .option('--remind-every <duration>', 'while plans wait for your choice (default: 1d)')
    .option('--remind-to <channel>', 'where to remind (default: the inbox)', collect)
    .option('--push', 'push the branch once the change has passed')
    .option('--remote <name>', 'where to push (default: origin)')
    .option('--pull-request', 'push, and open a pull request')
    .option('--close', 'close the issue once the change has passed');
  withStartOptions(work).action(async (issue: number, flags: Omit<WorkOptions, 'issue'>) => {
    const started = await context.oncely.work({
      ...flags,
      issue,
      choose: chooser(context),
      ...showProgress(context),
    });
    if (flags.detach) print(context, started);
    else await askAndConclude(context, started);
  });
  withExamples(
    work,
    'oncely work 12 --agent claude --verify "npm test"',
    'oncely work 12 --agent codex --to origin --pull-request',
  ).addHelpText(
    'after',
    "\nThe agent runs with your rights, on an issue's text that a stranger may have written.",
  );
}
