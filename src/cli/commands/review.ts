import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import type { AnyExecution } from '../../client/kinds.ts';
import { messageOf, OncelyError } from '../../contracts/errors.ts';
import type { Decision } from '../../contracts/issue-run.ts';
import { askAndConclude } from '../ask.ts';
import { type Context, conclude, print, showProgress } from '../context.ts';
import { counted, withExamples } from '../options.ts';
import { answerPlans, type PlanVerdict } from '../plan-answer.ts';
import { chooser } from '../target-chooser.ts';

interface Flags extends PlanVerdict {
  approve?: boolean;
  decisions?: string;
}

const ANSWERS = ['approve', 'reject', 'decisions', 'choose', 'revise'] as const;

export function addReviewCommand(program: Command, context: Context): void {
  const review = program
    .command('review')
    .description('decide on findings or plans that wait for you')
    .argument('<id>')
    .option('--approve', 'file the findings as shown, or choose the only plan')
    .addOption(
      new Option('--reject', 'do none of it').conflicts(['approve', 'decisions', 'choose', 'revise']),
    )
    .option('--decisions <file>', 'file with these changes: a JSON list, or - for stdin')
    .option('--choose <number>', 'choose this plan', counted)
    .addOption(new Option('--revise <text>', 'ask for other plans').conflicts(['approve', 'choose']))
    .option('--comment <text>', 'a word for the agent, with a choice')
    .option('--proposal <version>', 'the version of the plans that you read', counted)
    .option('--detach', 'return once the answer is recorded')
    .action(async (id: string, flags: Flags) => {
      const shown = await context.oncely.show(id);
      if (shown.kind !== 'issueRun' && shown.kind !== 'work' && shown.kind !== 'plan') {
        throw new OncelyError('wrong_state', `${id} is a ${shown.kind}, which has no review.`);
      }
      if (ANSWERS.every((name) => flags[name] === undefined))
        return askAndConclude(context, await withItsQuestion(context, shown));
      if (shown.kind !== 'issueRun' && flags.decisions !== undefined)
        throw new OncelyError(
          'bad_input',
          `${id} has plans, not findings. Use --choose, --revise or --reject.`,
        );
      const after = await (shown.kind === 'issueRun'
        ? answerFindings(context, id, flags)
        : answerPlans(context, shown, flags));
      (flags.reject || flags.detach ? print : conclude)(context, after);
    });
  withExamples(
    review,
    'oncely review ID',
    `echo '[{"finding": 2, "action": "comment", "issue": 7}]' | oncely review ID --decisions -`,
    'oncely review ID --choose 2',
  );
}

/** Findings or plans that are still on their way are worth the wait. An answer to them unseen is not. */
async function withItsQuestion(context: Context, shown: AnyExecution): Promise<AnyExecution> {
  if (shown.kind === 'issueRun') return context.oncely.review(shown.id);
  const early = shown.kind === 'work' && shown.state === 'running' && !shown.plan;
  return early ? context.oncely.wait(shown.id, showProgress(context)) : shown;
}

async function answerFindings(
  context: Context,
  id: string,
  { reject, decisions: path, detach, choose, revise }: Flags,
): Promise<AnyExecution> {
  if (choose || revise !== undefined)
    throw new OncelyError(
      'bad_input',
      `${id} has findings, not plans. Use --approve, --decisions or --reject.`,
    );
  const decisions = path === undefined ? undefined : await readDecisions(path);
  return context.oncely.review(id, {
    approve: !reject,
    reject,
    decisions,
    detach,
    choose: chooser(context),
    ...showProgress(context),
  });
}

async function readDecisions(path: string): Promise<Decision[]> {
  try {
    return (
      JSON.parse(path === '-' ? await text(process.stdin) : new TextDecoder().decode(await readFile(path))) ??
      {}
    );
  } catch (cause) {
    throw new OncelyError('bad_input', `Cannot read decisions as JSON from ${path}: ${messageOf(cause)}`);
  }
}
