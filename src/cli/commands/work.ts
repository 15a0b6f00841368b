import type { Command } from 'commander';
import type { WorkOptions } from '../../client/index.ts';
import { askAndConclude } from '../ask.ts';
import { type Context, print, showProgress } from '../context.ts';
import { collect, counted, targetOption, withExamples, withStartOptions } from '../options.ts';
import { chooser } from '../target-chooser.ts';

export function addWorkCommand(program: Command, context: Context): void {
  const work = program
    .command('work')
    .description('have an agent take an issue from a diagnosis to a verified change and a pull request')
    .argument('<number>', "the issue's number", counted)
    .option('--agent <name>', 'claude, codex, opencode, or a name in your settings')
    .option(
      '--setup <command>',
      "a shell line that runs before the agent (default: the lockfile's install command)",
    )
    .option('--no-setup', 'run none')
    .option('--verify <command>', 'a shell line that must succeed; its output goes back to the agent')
    .option('--reviewer <name>', 'a second agent, which reads the change and may send it back')
    .option(
      '--base <ref>',
      "where to start (default: your commit; for work that is pushed, the remote's branch)",
    )
    .option('--auto', "take the agent's first plan")
    .addOption(targetOption())
    .option('--rounds <count>', 'how often the agent may try to pass (default: 3)', counted)
    .option('--timeout <duration>', 'for each run of the agent, --setup and --verify (default: 1h)')
    .option(
      '--idle-timeout <duration>',
      'stop an agent that is silent for this long (default for presets: 15m)',
    )
    .option('--env <name>', 'pass a variable that looks like a credential', collect)
    .option('--remind-every <duration>', 'while plans wait for your choice (default: 1d)')
    .option('--remind-to <channel>', 'where to remind, and to tell of the end (default: the inbox)', collect)
    .option('--push', 'push the branch once the change has passed')
    .option('--remote <name>', 'where to push (default: origin)')
    .option('--pull-request', 'push, and open a pull request or continue the open one')
    .option('--until-merged', 'the same, and answer reviews, failed checks and conflicts until it is merged')
    .option('--follow-ups <count>', 'how often it may do so (default: 10)', counted)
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
    'oncely work 12 --agent codex --to origin --auto --until-merged',
  ).addHelpText(
    'after',
    "\nThe agent, set-up, verification, reviewer and base can stand in oncely.json.\nThe agent runs with your rights, on an issue's text that a stranger may have written.",
  );

  withExamples(
    program
      .command('trust')
      .description("let works run the commands of this project's oncely.json, as they are now"),
    'oncely trust',
  ).action(async () => {
    const trusted = await context.oncely.trust();
    const lines = Object.entries(trusted.commands).map(
      ([key, command]) => `  ${key}: ${JSON.stringify(command)}`,
    );
    context.terminal.result(trusted, () =>
      lines.length > 0
        ? `Until they change, works may run these from ${trusted.path}:\n${lines.join('\n')}`
        : `${trusted.path} names no program.`,
    );
  });
}
