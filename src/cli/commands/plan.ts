import type { Command } from 'commander';
import type { PlanStatus, ProposeOptions } from '../../client/index.ts';
import type { Context } from '../context.ts';
import { collect, counted, withExamples } from '../options.ts';
import { readPlanFile } from '../plan-files.ts';
import { modeView, planView, stepView } from '../views/plan.ts';

type Purpose = Parameters<Context['oncely']['soleSession']>[0];

interface Flags {
  session: string;
  proposal?: number;
  comment?: string;
}

export function addPlanCommands(program: Command, { oncely, terminal }: Context): void {
  const plan = withExamples(
    program.command('plan').description("switch an agent's plan mode, and choose among its plans"),
    'oncely plan on --session build-42',
    'oncely plan choose 2 --session build-42',
  );
  const add = (name: string, description: string, example = '', purpose: Purpose = 'mode'): Command =>
    withExamples(
      plan
        .command(name)
        .description(description)
        .option('--session <name>', 'the agent session (default: the only session that fits)')
        .hook('preAction', async (command) => {
          command.setOptionValue('session', command.opts().session ?? (await oncely.soleSession(purpose)));
        }),
      `oncely plan ${name} ${example && `${example} `}--session build-42`,
    );
  const answering = (name: string, description: string, example?: string): Command =>
    add(name, description, example, 'answer').option(
      '--proposal <version>',
      'the version of the proposal that you read',
      counted,
    );
  const show = (status: PlanStatus): void => terminal.result(status, () => planView(status));

  for (const name of ['on', 'off'] as const) {
    add(name, `turn plan mode ${name} at the agent's next step`).action(async ({ session }: Flags) => {
      const selection = await oncely.plan(session)[name]();
      terminal.result(selection, () => `${selection.result}: ${modeView(selection)}`);
    });
  }

  add('status', 'show the mode and the latest proposal', '', 'status').action(async ({ session }: Flags) =>
    show(await oncely.plan(session).status()),
  );

  add(
    'step',
    'for the agent, before each step: apply a queued change of mode, and print new notices and reminders',
    '--step-id 7',
  )
    .requiredOption('--step-id <id>', "the step's ID; repeating an ID prints the same reply")
    .action(async ({ session, stepId }: Flags & { stepId: string }) => {
      const step = await oncely.plan(session).step(stepId);
      terminal.result(step, () => stepView(step));
    });

  add('propose', 'offer plans to choose from', 'quick.md thorough.md')
    .argument('<file...>', 'Markdown files with one plan each; - is stdin')
    .option('--remind-in <duration>', 'remind once, if there is no answer by then')
    .option('--remind-every <duration>', 'remind until there is an answer')
    .option('--to <channel>', 'where to remind (default: the inbox); repeatable', collect)
    .option('--expire-in <duration>', 'let the proposal expire after this long')
    .option('--id <id>', 'an idempotency key; repeating it with the same plans makes no new proposal')
    .action(async (files: string[], { session, ...flags }: Flags & Omit<ProposeOptions, 'plans'>) =>
      show(
        await oncely.plan(session).propose({ ...flags, plans: await Promise.all(files.map(readPlanFile)) }),
      ),
    );

  answering('choose', 'choose a plan, which ends plan mode', '2')
    .argument('<number>', "the plan's number", counted)
    .option('--comment <text>', 'a comment for the agent')
    .action(async (number: number, flags: Flags) => {
      const { session, comment } = flags;
      show(await oncely.plan(session).choose({ plan: number, comment, version: flags.proposal }));
    });

  answering('revise', 'ask for another proposal', '"Keep the old API"')
    .argument('<text>', 'what to change')
    .action(async (comment: string, flags: Flags) =>
      show(await oncely.plan(flags.session).revise({ comment, version: flags.proposal })),
    );

  answering('reject', 'turn down every plan; plan mode stays as it is')
    .option('--comment <text>', 'a comment for the agent')
    .action(async (flags: Flags) =>
      show(await oncely.plan(flags.session).reject({ comment: flags.comment, version: flags.proposal })),
    );
}
