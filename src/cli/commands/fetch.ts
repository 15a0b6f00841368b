import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import type { FetchOptions } from '../../client/web-fetch.ts';
import { type Context, print, showProgress, toExitStatus } from '../context.ts';
import { allowOption, withExamples, withStartOptions } from '../options.ts';
import { fetchFacts } from '../views/web-fetch.ts';

export function addFetchCommand(program: Command, context: Context): void {
  const { oncely, terminal } = context;
  const fetch = program
    .command('fetch')
    .description('fetch a web page as Markdown; private addresses are refused')
    .argument('<url>')
    .addOption(allowOption())
    .option('--raw', 'print the body unchanged, instead of as Markdown');
  withStartOptions(fetch).action(async (url: string, flags: Omit<FetchOptions, 'url'>) => {
    const page = await oncely.fetch({ ...flags, url, ...showProgress(context) });
    if (flags.detach) return print(context, page);
    if (terminal.json) print(context, page);
    else {
      // Only the page's content goes to stdout. With `--raw`, a file or a pipe gets the exact bytes, but a terminal
      // gets them without control characters.
      terminal.note(fetchFacts(page));
      if (flags.raw && page.path && !process.stdout.isTTY) process.stdout.write(await readFile(page.path));
      else terminal.result(page, () => page.content ?? '');
    }
    process.exitCode = toExitStatus(page);
  });
  withExamples(
    fetch,
    'oncely fetch https://example.com/changelog > changelog.md',
    'oncely fetch http://localhost:3000/health --allow localhost:3000 --raw',
  );
}
