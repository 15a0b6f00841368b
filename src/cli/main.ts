#!/usr/bin/env node
import { runHook } from '../hook/run.ts';

const args = process.argv.slice(2);

// The hook runs before every prompt and edit, so it does without the parser and the SDK.
if (args.length === 1 && args[0] === 'hook') {
  void runHook();
} else {
  // A reader such as `head` may leave early. That is no fault, and the work goes on in the engine.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
    process.exit();
  });
  // Node.js ends a process that has nothing left to wait for, and that must not pass for success.
  const unfinished = (): void => {
    process.exitCode ||= 1;
  };
  process.once('beforeExit', unfinished);
  void import('./program.ts')
    .then(({ runCli }) => runCli(args))
    .then(() => process.off('beforeExit', unfinished));
}
