import { type Command, Option } from 'commander';
import { badInput } from '../../contracts/errors.ts';
import type { IssueQuery } from '../../contracts/issue.ts';
import type { Context } from '../context.ts';
import { counted, targetOption, withExamples } from '../options.ts';
import { chooser } from '../target-chooser.ts';
import { issueListView, issueView } from '../views/issue.ts';

export function addIssuesCommand(program: Command, context: Context): void {
  const { oncely, terminal } = context;
  const issues = program
    .command('issues')
    .description("list, search, show or close a tracker's issues")
    .argument('[number]', 'show this issue', counted)
    .addOption(targetOption())
    .option('--search <words>', 'only issues with these words, best match first')
    .option('--label <name>', 'only issues with this label')
    .addOption(new Option('--state <state>', 'only these (default: all)').choices(['open', 'closed', 'all']))
    .option('--close', 'close the issue')
    .action(
      async (
        number: number | undefined,
        { close, ...flags }: IssueQuery & { to?: string; close?: boolean },
      ) => {
        const options = { ...flags, choose: chooser(context) };
        if (number === undefined) {
          if (close) throw badInput('Say which issue to close: oncely issues NUMBER --close');
          const found = await oncely.issues(options);
          return terminal.result(found, () => issueListView(found));
        }
        const issue = await (close ? oncely.closeIssue(number, options) : oncely.issue(number, options));
        terminal.result(issue, () => (close ? `Closed #${issue.number}: ${issue.title}` : issueView(issue)));
      },
    );
  withExamples(
    issues,
    'oncely issues --search "login timeout"',
    'oncely issues 12',
    'oncely issues 12 --close --to origin',
  );
}
