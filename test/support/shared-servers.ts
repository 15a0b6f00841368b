/** One Temporal server and one Gitea for all test files. Each home gets a namespace, and each test a repository. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SEARCH_ATTRIBUTES } from '../../src/contracts/execution.ts';
import { freePort } from '../../src/engine/ports.ts';
import { DYNAMIC_CONFIG } from '../../src/engine/server.ts';
import { findGitea, LEAN, startGitea } from './gitea.ts';
import { oauthToken } from './gitea-oauth.ts';
import { serve } from './loopback-server.ts';

/** They are registered at the start, since the server learns of a later one only after a while. */
const NAMESPACES = Array.from({ length: 120 }, (_, n) => `test-${n}`);

export default async function setup({ provide }) {
  const [port, httpPort] = [await freePort(), await freePort()];
  // Without the server's own workers, which would poll in every namespace.
  const config = { ...DYNAMIC_CONFIG, 'worker.perNamespaceWorkerCount': 0 };
  const args = [
    ...`server start-dev --headless --log-level never --ip 127.0.0.1 --port ${port} --http-port ${httpPort}`.split(
      ' ',
    ),
    ...NAMESPACES.flatMap((name) => ['--namespace', name]),
    ...Object.values(SEARCH_ATTRIBUTES).flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
    ...Object.entries(config).flatMap(([key, value]) => [
      '--dynamic-config-value',
      `${key}=${JSON.stringify(value)}`,
    ]),
  ];
  const temporal = spawn(process.env.ONCELY_TEMPORAL_BIN, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  const http = `http://127.0.0.1:${httpPort}`;
  while (!(await fetch(`${http}/api/v1/namespaces/test-0`).catch(() => undefined))?.ok) {
    if (temporal.exitCode !== null) throw new Error(`Temporal ended with status ${temporal.exitCode}.`);
    await sleep(50);
  }
  // A home claims a namespace by making a folder of its name here.
  const claims = mkdtempSync(join(tmpdir(), 'oncely-namespaces-'));
  provide('temporal', { address: `127.0.0.1:${port}`, http, claims, namespaces: NAMESPACES });

  // Gitea takes seconds to start, so that waits until a test asks for it.
  let gitea;
  const desk = await serve(async (_request, _body, response) => {
    gitea ??= startSharedGitea();
    response.end(JSON.stringify(await gitea.catch((error) => ({ error: String(error) }))));
  });
  provide('gitea', desk.url);

  return async () => {
    if (temporal.kill('SIGKILL')) await once(temporal, 'exit');
    await desk.stop();
    await (await gitea)?.stop();
    rmSync(claims, { recursive: true });
  };
}

async function startSharedGitea() {
  const gitea = await startGitea(await findGitea(), LEAN);
  try {
    for (const login of Object.keys(gitea.tokens)) gitea.tokens[login] = await oauthToken(gitea, login);
  } catch (error) {
    await gitea.stop();
    throw error;
  }
  return gitea;
}
