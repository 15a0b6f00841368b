import { Command, CommanderError } from 'commander';
import { Backend } from '../client/backend.ts';
import { createVerbs } from '../client/connect.ts';
import { installedVersion } from '../client/engine.ts';
import { problemOf } from '../contracts/errors.ts';
import { addAgentCommands } from './commands/agents.ts';
import { addEngineCommands } from './commands/engine.ts';
import { addExecCommand } from './commands/exec.ts';
import { addExecutionCommands } from './commands/executions.ts';
import { addFetchCommand } from './commands/fetch.ts';
import { addFileCommand } from './commands/file.ts';
import { addIssuesCommand } from './commands/issues.ts';
import { addOpenCommand } from './commands/open.ts';
import { addPlanCommands } from './commands/plan.ts';
import { addReminderCommands } from './commands/reminders.ts';
import { addReviewCommand } from './commands/review.ts';
import { addUndoCommand } from './commands/undo.ts';
import { addWatchCommand } from './commands/watch.ts';
import { addWorkCommand } from './commands/work.ts';
import type { Context } from './context.ts';
import { withExamples } from './options.ts';
import { Terminal } from './terminal.ts';

const GROUPS: Record<string, ((program: Command, context: Context) => void)[]> = {
  'Issues:': [
    addFileCommand,
    addReviewCommand,
    addUndoCommand,
    addIssuesCommand,
    addWorkCommand,
    addWatchCommand,
  ],
  'Reminders and plans:': [addReminderCommands, addPlanCommands],
  'Commands and pages:': [addExecCommand, addFetchCommand],
  'Managing executions:': [addOpenCommand, addExecutionCommands],
  'Agents:': [addAgentCommands],
  'The engine:': [addEngineCommands],
};

export function createProgram(context: Context): Command {
  const program = new Command('oncely')
    .description('Ask once; it happens once. Durable side effects for coding agents, on Temporal.')
    .version(installedVersion())
    .option('--json', 'print one JSON value on stdout, and nothing else there')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .hook('preAction', () => {
      context.terminal.json = Boolean(program.opts().json);
    });
  for (const [heading, group] of Object.entries(GROUPS)) {
    for (const add of group) add(program.commandsGroup(heading), context);
  }
  withExamples(program, 'oncely file notes.md', 'oncely issues', 'oncely file --help');
  return program.addHelpText(
    'after',
    '\nExit status: 0 done, 1 something failed, 2 bad input and nothing done, 3 waiting for a decision.',
  );
}

export async function runCli(args: string[]): Promise<void> {
  // `--json` is detected before parsing, so that a parsing error is printed as JSON too. Arguments after `--` belong to
  // another program.
  const terminal = new Terminal(
    args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).includes('--json'),
  );
  const backend = new Backend({ onNotice: (message) => terminal.note(message) });
  try {
    await createProgram({ oncely: createVerbs(backend), backend, terminal }).parseAsync(args, {
      from: 'user',
    });
  } catch (error) {
    if (!(error instanceof CommanderError)) {
      terminal.fail(problemOf(error));
      if (process.env.ONCELY_LOG_LEVEL === 'debug') console.error(error);
    } else if (error.exitCode !== 0) {
      const message =
        error.code === 'commander.help'
          ? 'Name a command.'
          : `${error.message.replace(/^error: /, '')}\nSee --help.`;
      terminal.fail({ code: 'bad_input', message });
    }
  } finally {
    await backend.close();
  }
}
