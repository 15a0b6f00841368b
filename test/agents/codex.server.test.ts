import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, startProcess } from '../support/home.ts';
import { cachedFromNpm } from '../support/npm-package.ts';
import { scratch } from '../support/scratch.ts';

const VERSION = '0.177.3';

/** The PID namespace ends every process of the scenario with its first. */
const UNSHARE = ['unshare', '--map-root-user', '--net', '--pid', '--fork', '--mount-proc', '--kill-child'];

/** Codex keeps sockets in /tmp under the user's ID, so once loopback is up, the user must not pass for root. */
const OWN_ID =
  process.getuid() === 0 ? '' : `unshare --map-user=${process.getuid()} --map-group=${process.getgid()}`;
const ISOLATED = [...UNSHARE, 'sh', '-c', `ip link set lo up && exec ${OWN_ID} "$@"`, 'sh'];

async function codexFolder() {
  const folder = await cachedFromNpm(`codex-${VERSION}`, (draft, npm) =>
    npm('install', '--ignore-scripts', '--prefix', draft, `@openai/codex@${VERSION}`),
  );
  return join(folder, 'node_modules/.bin');
}

test('work drives the real Codex, which calls oncely’s tools and hears its hook', {
  timeout: 400_000,
}, async ({ skip }) => {
  const isolated = spawnSync(ISOLATED[0], [...ISOLATED.slice(1), 'true']).status === 0;
  skip(
    !isolated,
    'Codex runs only in a network namespace, which needs Linux, unshare, ip and user namespaces.',
  );
  const env = {
    HOME: scratch(),
    PATH: [await codexFolder(), dirname(process.execPath), '/usr/bin:/bin:/usr/sbin:/sbin'].join(':'),
    NODE_OPTIONS: process.env.NODE_OPTIONS,
    ONCELY_TEMPORAL_BIN: process.env.ONCELY_TEMPORAL_BIN,
  };
  const scenario = [process.execPath, join(import.meta.dirname, 'codex-scenario.mjs'), BIN];
  const { stdout, stderr, status } = await startProcess([...ISOLATED, ...scenario], { env, cwd: scratch() })
    .ended;
  expect(status, stderr).toBe(0);
  const { seen, waiting, work, issues, executions } = JSON.parse(stdout);

  expect(waiting.proposal?.plans, stdout).toHaveLength(2);
  expect(seen['Find the cause'].results[0]).toContain('The greeting is misspelt');
  expect(
    executions.filter(({ summary }) => summary === 'Look for other typos'),
    stdout,
  ).toHaveLength(1);
  expect(issues[0].comments.filter(({ body }) => body.includes('The cause is a typo'))).toHaveLength(1);
  expect(seen['Carry out this plan'].prompt).toContain('Mend the typo');
  expect(work, stdout).toMatchObject({ state: 'done', verification: { passed: true, rounds: 1 } });
  expect(seen['Say hello'].told).toContain('Plan mode is on');
});
