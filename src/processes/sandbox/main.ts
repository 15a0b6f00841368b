/**
 * The program that runs one command in the sandbox. The command's supervisor starts it, and passes its input on file
 * descriptor 3. It stays outside the sandbox, where it runs the proxy that filters the command's connections.
 */
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, existsSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { messageOf } from '../../contracts/errors.ts';
import { CommandFolder } from '../command-folder.ts';
import { withoutRelativePath } from '../find-program.ts';
import { removeTree } from '../remove-tree.ts';
import type { SupervisorInput } from '../supervisor.ts';
import { requireSandbox } from './availability.ts';
import { buildEntryScript } from './entry-script.ts';
import { findRealPath, type UserEnv } from './grant.ts';
import { type LentLogin, lendLogins } from './login.ts';
import { preparePolicy, settingsFolder } from './policy.ts';
import type { SandboxReport } from './request.ts';

const SYNC_MS = 1000;
/** The runtime gives its proxy under a second to start, which is too short on an overloaded machine. */
const START_TRIES = 10;
const MOST_REFUSED_HOSTS = 10;

const input = (await json(createReadStream('', { fd: 3 }))) as Required<SupervisorInput>;
const env: UserEnv = { ...input.env, HOME: findRealPath(input.env.HOME ?? homedir()) ?? '/nonexistent' };
const report: SandboxReport = { refusedHosts: [], readable: [], writable: [], homes: ['', env.HOME] };
// A socket's path may have only about 100 bytes, so this folder's path must be short.
const own = realpathSync(mkdtempSync('/tmp/oncely-'));
let lent: LentLogin[] = [];
let child: ChildProcess | undefined;
let stoppedBy: NodeJS.Signals | null = null;
// When a command is stopped, this process must still take back the agent's login and delete the copied credentials.
process.on('SIGTERM', () => {
  stoppedBy = 'SIGTERM';
  child?.kill();
});

await run().catch(async (error: unknown) => {
  const cause = await requireSandbox(env).then(
    () => error,
    (missing: unknown) => missing,
  );
  if (!stoppedBy) report.failure = `The sandbox did not start. ${messageOf(cause)}`;
});
// The logins come first, since taking one back may need the temporary folder.
await Promise.allSettled(lent.map((login) => login.takeBack()));
await Promise.allSettled([
  new CommandFolder(input.folder).write('sandbox', report),
  removeTree(settingsFolder(input.sandbox.state)),
  SandboxManager.reset().finally(() => removeTree(own)),
]);
process.removeAllListeners('SIGTERM');
const signal = child?.signalCode ?? stoppedBy;
if (signal) process.kill(process.pid, signal);
process.exit(child?.exitCode ?? 126);

async function run(): Promise<void> {
  const temporary = join(own, 'tmp');
  mkdirSync(temporary);
  // The runtime protects files such as `.bashrc` in its working folder by making empty ones. It must not do that in
  // the worktree, where git and the project's tools would see them.
  process.chdir(own);
  const { PATH, JAVA_TOOL_OPTIONS = '' } = withoutRelativePath(env);
  Object.assign(process.env, { PATH, JAVA_TOOL_OPTIONS, TMPDIR: own, CLAUDE_CODE_TMPDIR: temporary });
  const policy = await preparePolicy(input.sandbox, input.command, env, temporary);
  const { config, grant, logins, home } = policy;
  Object.assign(report, { readable: grant.read, writable: grant.write, homes: [home, env.HOME] });
  lent = await lendLogins(logins);
  await startProxy(config);

  const started = join(temporary, '.started');
  const script = buildEntryScript(policy, input.command, input.cwd, started);
  // The runtime puts the command's ID in the proxy's user name. This ID needs no escaping there.
  const line = await SandboxManager.wrapWithSandbox(script, 'bash', undefined, undefined, {
    commandId: 'oncely',
  });
  if (stoppedBy) return;
  // The sandbox's own HOME and PATH are set by the entry script, since this line's first program still runs outside.
  const inherited = Object.entries(env).filter(([name]) => !(name in grant.env));
  child = spawn('/bin/sh', ['-c', `exec ${line}`], {
    stdio: 'inherit',
    env: { ...Object.fromEntries(inherited), PATH },
  });
  const exited = once(child, 'exit');
  while (!(await Promise.race([exited, sleep(SYNC_MS)])))
    await Promise.allSettled(lent.map((login) => login.sync()));
  if (!existsSync(started) && !child.signalCode) throw new Error('The output of the command says why.');
}

async function startProxy(config: SandboxRuntimeConfig): Promise<void> {
  SandboxManager.getSandboxViolationStore().subscribe((violations) => {
    const host = /^deny network-outbound (\S+)/.exec(violations.at(-1)?.line ?? '')?.[1];
    if (host) report.refusedHosts = [...new Set([...report.refusedHosts, host])].slice(0, MOST_REFUSED_HOSTS);
  });
  for (let tries = 1; ; tries++) {
    try {
      return await SandboxManager.initialize(config);
    } catch (error) {
      if (stoppedBy || tries === START_TRIES || !messageOf(error).includes('bridge')) throw error;
      await SandboxManager.reset();
    }
  }
}
