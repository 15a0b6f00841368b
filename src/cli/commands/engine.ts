import type { Command } from 'commander';
import { becomeWorker, prepareWebUiLink } from '../../client/engine.ts';
import type { EngineStatus, PruneOptions, UpOptions } from '../../client/index.ts';
import { badInput } from '../../contracts/errors.ts';
import { plural } from '../../contracts/text.ts';
import { openInBrowser } from '../browser.ts';
import type { Context } from '../context.ts';
import { table } from '../layout.ts';
import { withExamples } from '../options.ts';

export function addEngineCommands(program: Command, { oncely, backend, terminal }: Context): void {
  const add = (name: string, description: string, ...examples: string[]): Command =>
    withExamples(program.command(name).description(description), `oncely ${name}`, ...examples);
  const show = (status: EngineStatus): void => terminal.result(status, () => statusView(status));

  add(
    'up',
    'start the Temporal server and the worker; other commands do this when needed',
    'oncely up --at-login',
  )
    .option('--at-login', 'also start them at each login, so that reminders fire after a reboot')
    .option('--no-at-login', 'stop starting them at login')
    .action(async (flags: UpOptions) => show(await oncely.up(flags)));

  add('down', 'stop the server and the worker; unfinished executions continue at the next start').action(
    async () => terminal.result(await oncely.down(), () => 'The engine is stopped.'),
  );

  add('status', 'show which background processes are running').action(async () =>
    show(await oncely.status()),
  );

  add('ui', "print the Temporal Web UI's address", 'oncely ui --open')
    .option('--open', 'open it in a browser')
    .action(async ({ open }: { open?: boolean }) => {
      const { ui, embedded } = (await oncely.up()).engine;
      if (!ui) throw badInput("oncely does not know this service's Web UI. Name it in ONCELY_UI_URL.");
      terminal.result({ ui }, () => ui);
      if (open) openInBrowser(await prepareWebUiLink(ui, embedded), terminal);
    });

  add(
    'worker',
    'run a worker in the foreground, with its log on stdout',
    'TEMPORAL_ADDRESS=temporal.internal:7233 oncely worker',
  ).action(() => becomeWorker(backend));

  add(
    'prune',
    "delete old commands' output, fetched pages, copies kept for a retry, inbox entries and histories",
    'oncely prune --older-than 7d',
  )
    .option(
      '--older-than <duration>',
      'delete only what ended or arrived at least this long ago (default: 30d)',
    )
    .action(async (options: PruneOptions) => {
      const pruned = await oncely.prune(options);
      terminal.result(
        pruned,
        () =>
          `Cleared the files of ${plural(pruned.executions, 'execution')}. ` +
          `Deleted from the inbox: ${pruned.inboxEntries}; deliveries: ${pruned.deliveries}; plan answers: ${pruned.planAnswers}; histories: ${pruned.histories}.`,
      );
    });

  add('doctor', 'check the installation, the data folder, the settings and the Temporal server').action(
    async () => {
      const report = await oncely.doctor();
      terminal.result(report, () =>
        table(report.checks.map(({ ok, name, detail }) => [ok ? 'ok' : 'FAULT', name, detail])),
      );
      if (!report.ok) process.exitCode = 1;
    },
  );
}

function statusView({ engine, worker, keeper, home }: EngineStatus): string {
  const running = (pid: number | null): string => (pid ? `running, PID ${pid}` : 'stopped');
  return table([
    [
      'server',
      `${engine.embedded ? running(engine.pid) : 'outside'}${engine.address ? `, at ${engine.address}` : ''}`,
    ],
    ...(engine.pid && engine.metadata.authorization
      ? [['gRPC header', `authorization=${engine.metadata.authorization}`]]
      : []),
    ['worker', running(worker.pid)],
    ['keeper', running(keeper.pid)],
    ...(engine.ui && (engine.pid || !engine.embedded) ? [['Web UI', engine.ui]] : []),
    ['home', home],
  ]);
}
