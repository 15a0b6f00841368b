/**
 * The entry point of the process that serves oncely's web page. `engine/page-process.ts` starts it, with the port and
 * the project folder as arguments.
 */
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { serve } from '@hono/node-server';
import { connect } from '../client/connect.ts';
import { LOOPBACK } from '../contracts/own-request.ts';
import { homeAt } from '../home/home.ts';
import { installedBuild } from '../home/installation.ts';
import { createServer } from './server.ts';

/** The process exits after this long without a request. An open tab sends one at least every minute. */
const IDLE_MS = Number(process.env.ONCELY_PAGE_IDLE_MS) || 30 * 60_000;
const POLL_MS = 1000;

const [port, cwd] = [Number(process.argv[2]), process.argv[3]];
const keyFile = homeAt().pageKey;
const build = installedBuild().id;
if (!(await text(process.stdin))) process.exit(1);

const { fetch } = createServer({
  oncely: await connect({ cwd }),
  port,
  key: readFileSync(keyFile, 'utf8'),
  build,
  onUse: () => idle.refresh(),
});
const idle = setTimeout(() => {
  rmSync(keyFile, { force: true });
  process.exit(0);
}, IDLE_MS);
await once(serve({ fetch, port, hostname: LOOPBACK }), 'listening');
process.stdout.write('listening\n');

// The process exits if oncely was upgraded, or if the file with the access key (the secret that a browser needs to use
// the page) is deleted. After an upgrade, `engine/keeper.ts` starts the new version.
setInterval(() => {
  if (!existsSync(keyFile) || installedBuild().id !== build) process.exit(0);
}, POLL_MS);
