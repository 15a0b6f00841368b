import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { CommandFolder } from '../../src/processes/command-folder.ts';
import { readTail } from '../../src/processes/output.ts';
import { describeRefusals } from '../../src/processes/sandbox/refusals.ts';
import { awaitExit, finish, startSupervised } from '../../src/processes/supervised.ts';
import { cleanUps } from '../support/clean-ups.ts';
import { scratch } from '../support/scratch.ts';

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

/** Starts an HTTP server on the host's loopback, or on a Unix socket. It notes each request's address and headers. */
export async function listen(socket) {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push({ url, ...headers });
    response.end('served\n');
  });
  await new Promise((resolve) => server.listen(socket ?? { port: 0, host: '127.0.0.1' }, resolve));
  cleanUps.push(() => server.close().closeAllConnections());
  return { requests, port: server.address().port };
}

/** A user with a home folder of these files. `start` and `run` take a shell script, and run it in the user's sandbox. */
export function userWith(files, variables = {}) {
  const home = writeFiles(scratch(), files);
  const [state, workspace] = [scratch(), scratch()];
  async function start(script, { env, ...request } = {}) {
    const folder = new CommandFolder(scratch());
    const sandbox = {
      hosts: [],
      read: [],
      write: [],
      state,
      workspace,
      oncelyHome: join(home, 'oncely'),
      ...request,
    };
    await startSupervised(folder, {
      command: ['sh', '-c', script],
      cwd: sandbox.workspace,
      env: {
        PATH: process.env.PATH,
        HOME: home,
        ...JSON.parse(JSON.stringify(variables).replaceAll('~', home)),
        ...env,
      },
      sandbox,
    });
    return folder;
  }
  async function end(folder) {
    await awaitExit(folder, new AbortController().signal);
    const { stdout, stderr } = await readTail(folder.path, 1e6);
    return { ...(await finish(folder)), stdout, stderr, refusals: await describeRefusals(folder) };
  }
  return {
    home,
    state,
    workspace,
    start,
    end,
    run: async (script, request) => end(await start(script, request)),
    read: (name) => readFileSync(join(home, name), 'utf8'),
  };
}
