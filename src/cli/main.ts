#!/usr/bin/env node
import { runHook } from '../hook/run.ts';

const args = process.argv.slice(2);

// A coding agent runs `oncely hook` before every prompt and edit, so it must start quickly. It therefore skips loading
// the argument parser and the SDK.
if (args.length === 1 && args[0] === 'hook') {
  void runHook();
} else {
  // A reader such as `head` may close the pipe early. That is not an error, and whatever this command started
  // continues in the background.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
    process.exit();
  });
  // Node.js exits with status 0 if the event loop empties while a promise is still pending. That must count as a
  // failure.
  const unfinished = (): void => {
    process.exitCode ||= 1;
  };
  process.once('beforeExit', unfinished);
  void import('./program.ts')
    .then(({ runCli }) => runCli(args))
    .then(() => process.off('beforeExit', unfinished));
}
