import type { Command } from 'commander';
import { openInBrowser } from '../browser.ts';
import type { Context } from '../context.ts';
import { withExamples } from '../options.ts';

export function addOpenCommand(program: Command, { oncely, terminal }: Context): void {
  const open = program
    .command('open')
    .description("open oncely's web page in a browser; with --json, only print its URL")
    .argument('[id]', 'go straight to this execution')
    .action(async (id: string | undefined) => {
      const page = await oncely.open({ id });
      terminal.result(page, () => page.url);
      if (!terminal.json) openInBrowser((await oncely.open({ id, singleUse: true })).url, terminal);
    });
  withExamples(open, 'oncely open', 'oncely open ID');
}
