/** The process that serves the page. `engine/page-process.ts` starts it, with its port and its project's folder. */
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { serve } from '@hono/node-server';
import { connect } from '../client/connect.ts';
import { LOOPBACK } from '../contracts/own-request.ts';
import { homeAt } from '../home/home.ts';
import { installedBuild } from '../home/installation.ts';
import { pageKeyFile } from '../home/page-key.ts';
import { createServer } from './server.ts';

/** An open tab asks at least once a minute. */
const IDLE_MS = Number(process.env.ONCELY_PAGE_IDLE_MS) || 30 * 60_000;
const LOOK_MS = 1000;

const [port, cwd] = [Number(process.argv[2]), process.argv[3]];
const keyFile = pageKeyFile(homeAt());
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

// It ends with its home, and after an upgrade the keeper starts the new one.
setInterval(() => {
  if (!existsSync(keyFile) || installedBuild().id !== build) process.exit(0);
}, LOOK_MS);
