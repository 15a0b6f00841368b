import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, startProcess, testHome } from '../support/home.ts';

const { cwd, env } = testHome();
const folder = join(ROOT, 'examples');

/** An example that is not listed must still succeed and print something. */
const PRINTS = {
  'activity.mjs': /^charged 1200 cents, 1 time/,
  'once.mjs': /^sending\nsame mail: true\nunconfirmed\nfound in the outbox\n$/,
  'command.mjs': /^exit code 0, same output: true/,
  'issue-run.mjs': /^created #\d+: /,
  'plan.mjs': /^Plan mode is on.*chose plan 1.*Patch the parser/s,
  'reminder.mjs': /Z Check the build\n$/,
  'temporal-client.mjs': /^done: 2 created/,
  'watch.mjs': /^#1 The build is slow: failed\n#2 The greeting is missing: ready\n$/,
  'web-fetch.mjs': /^not_allowed\nVersion 2 is \*\*out\*\*/,
  'work.mjs': /done on oncely\/issue-1; verified: true/,
};

test.each(readdirSync(folder).filter((name) => name.endsWith('.mjs')))('%s runs', async (name) => {
  const { status, stdout, stderr } = await startProcess([process.execPath, join(folder, name)], { cwd, env })
    .ended;
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(PRINTS[name] ?? /\S/);
});
