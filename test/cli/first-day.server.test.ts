import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellWord } from '../../src/contracts/text.ts';
import { BIN, ROOT, startProcess, testHome } from '../support/home.ts';

test("the guide's commands succeed, and each prints what the comment below it says", async () => {
  const { env, cwd } = testHome();
  const guide = readFileSync(join(ROOT, 'docs/first-day.md'), 'utf8');
  const script = [...guide.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block).join('');
  const steps = [...script.matchAll(/(.*?)^# ([^\n]*)\n/gms)];
  expect(steps.map(([step]) => step).join('')).toBe(script);

  const oncely = `oncely() { ${[process.execPath, BIN].map(shellWord).join(' ')} "$@"; }`;
  for (const [, commands, printed] of steps) {
    const { status, stdout, stderr } = await startProcess(['sh', '-ec', `${oncely}\n${commands}`], {
      env,
      cwd,
    }).ended;
    expect([commands, status, stdout], stderr).toEqual([commands, 0, expect.stringContaining(printed)]);
  }
});
