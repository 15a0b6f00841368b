import { once } from 'node:events';
import { constants } from 'node:os';
import type { Command } from 'commander';
import type { ExecOptions } from '../../client/index.ts';
import type { CommandRun } from '../../contracts/command.ts';
import { type Context, print } from '../context.ts';
import { collect, withExamples, withStartOptions } from '../options.ts';
import { commandRemarks } from '../views/command.ts';

const TIMED_OUT = 124;

export function addExecCommand(program: Command, context: Context): void {
  const exec = program
    .command('exec')
    .description('run a program once; it keeps running if this terminal closes or oncely restarts')
    .usage('[options] -- PROGRAM [ARG...]')
    .argument('<program...>')
    .option('--timeout <duration>', 'stop it after this long, as in 90s or 10m')
    .option('--grace <duration>', 'when stopping it, the time between SIGTERM and SIGKILL (default: 5s)')
    .option('--env <name[=value]>', 'pass a variable that looks like a credential, or set one', collect)
    .option('--cwd <folder>', 'run it in this folder')
    .option('--shell', 'run the arguments as one command line with /bin/sh')
    .exitOverride((error) => {
      if (error.code === 'commander.unknownOption')
        error.message += '\nPut -- before a program that has flags of its own: oncely exec -- ls -l';
      throw error;
    });
  withStartOptions(exec).action(
    async (words: string[], { shell, ...flags }: Omit<ExecOptions, 'command'> & { shell?: boolean }) => {
      const options = {
        ...flags,
        command: shell ? ['/bin/sh', '-c', words.join(' ')] : words,
        inheritStdin: true,
      };
      if (flags.detach) return print(context, await context.oncely.exec(options));
      await attach(context, options);
    },
  );
  withExamples(
    exec,
    'oncely exec --timeout 10m -- npm test',
    'oncely exec --detach --id nightly --env NPM_TOKEN -- ./release.sh',
    'oncely log nightly --follow',
  );
}

async function attach({ oncely, terminal }: Context, options: ExecOptions): Promise<void> {
  let id: string | undefined;
  let stoppedBy: NodeJS.Signals | undefined;
  const cancel = (): void => {
    // Errors are ignored here, because the call of `oncely.exec` below reports the outcome and any connection error.
    if (id && stoppedBy) oncely.cancel(id).catch(() => {});
  };
  const stop = (signal: NodeJS.Signals): void => {
    if (stoppedBy && signal === 'SIGINT') process.exit(128 + constants.signals.SIGINT);
    if (stoppedBy) return;
    stoppedBy = signal;
    cancel();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  // If the reader of stdout exits, the command is stopped, as `yes` is in `yes | head`.
  process.stdout.removeAllListeners('error').on('error', () => stop('SIGPIPE'));

  const run = await oncely.exec({
    ...options,
    onProgress(execution) {
      if (id) return;
      id = execution.id;
      cancel();
    },
    onOutput: terminal.json
      ? undefined
      : async ({ stream, bytes }) => {
          if (stoppedBy !== 'SIGPIPE' && !process[stream].write(bytes))
            await once(process[stream], 'drain').catch(() => {});
        },
  });
  if (terminal.json) terminal.result(run, () => '');
  else for (const remark of commandRemarks(run)) terminal.note(`oncely: ${remark}`);
  process.exitCode = toShellStatus(run, stoppedBy);
}

/**
 * Returns the exit status that a shell would give. If a signal ended the command, that is 128 plus the signal's
 * number. After a timeout it is 124, as in timeout(1).
 */
function toShellStatus(
  { state, exitCode, signal, timedOut }: CommandRun,
  stoppedBy: NodeJS.Signals | undefined,
): number {
  if (timedOut) return TIMED_OUT;
  const cause = (state === 'cancelled' && stoppedBy) || (signal as NodeJS.Signals | null);
  return cause ? 128 + constants.signals[cause] : (exitCode ?? 1);
}
