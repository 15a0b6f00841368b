import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import type { FetchOptions } from '../../client/web-fetch.ts';
import { type Context, exitStatusOf, print, showProgress } from '../context.ts';
import { allowOption, withExamples, withStartOptions } from '../options.ts';
import { fetchFacts } from '../views/web-fetch.ts';

export function addFetchCommand(program: Command, context: Context): void {
  const { oncely, terminal } = context;
  const fetch = program
    .command('fetch')
    .description('get a page as Markdown, without reaching a private address')
    .argument('<url>')
    .addOption(allowOption())
    .option('--raw', 'print the body unchanged');
  withStartOptions(fetch).action(async (url: string, flags: Omit<FetchOptions, 'url'>) => {
    const page = await oncely.fetch({ ...flags, url, ...showProgress(context) });
    if (flags.detach) return print(context, page);
    if (terminal.json) print(context, page);
    else {
      // Only the page goes to stdout. Its raw bytes are written only to a file or a pipe, never to a terminal.
      terminal.note(fetchFacts(page));
      if (flags.raw && page.path && !process.stdout.isTTY) process.stdout.write(await readFile(page.path));
      else terminal.result(page, () => page.content ?? '');
    }
    process.exitCode = exitStatusOf(page);
  });
  withExamples(
    fetch,
    'oncely fetch https://example.com/changelog > changelog.md',
    'oncely fetch http://localhost:3000/health --allow localhost:3000 --raw',
  );
}
