/**
 * The supervisor is a detached process that runs one command, records its output and exit status on disk, and stays
 * until all of the command's processes are gone. It keeps working if the worker or the Temporal server dies. It never
 * sends signals: the worker does that.
 */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, openSync, statSync } from 'node:fs';
import { Socket } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf } from '../contracts/errors.ts';
import { builtFile } from '../home/installation.ts';
import type { CommandSpec } from './admit.ts';
import { CommandFolder, type Exit } from './command-folder.ts';
import { isMissing } from './find-program.ts';
import { identify, isRunning, ownIdentity } from './identity.ts';
import { loadLibc } from './libc.ts';
import { OutputWriter } from './output.ts';
import { listProcessGroup, TAG_VARIABLE } from './tree.ts';

/**
 * The supervisor's input. It arrives as JSON on stdin, so that `ps` does not show the command's arguments and
 * environment on the supervisor's own process.
 */
export interface SupervisorInput extends Pick<CommandSpec, 'command' | 'cwd' | 'timeoutMs' | 'sandbox'> {
  folder: string;
  env: Record<string, string>;
}

const POLL_MS = 20;
/**
 * How long to wait for the output pipes to close after the command has ended. An unrelated process could hold them open
 * forever.
 */
const DRAIN_MS = 1000;
const TICK_MS = 250;
/**
 * The timeout is counted down in short waits. Each wait counts for at most this long, because any extra time means
 * that the machine was suspended.
 */
const LONGEST_TICK_MS = 1000;

const input = (await json(process.stdin)) as SupervisorInput;
const { folder: path, command, cwd, timeoutMs, sandbox } = input;
const folder = new CommandFolder(path);
const tag = randomUUID();
const libc = await loadLibc();
libc?.adoptOrphans();
if (!(await folder.claim({ supervisor: ownIdentity(), tag }))) process.exit(0);

const output = new OutputWriter(path);
const drained: Promise<unknown>[] = [];
/** This is set when some output could not be written. It resolves once that loss is recorded on disk. */
let spilled: Promise<void> | undefined;
let exited = false;
if (timeoutMs) {
  await folder.write('timeLeft', true).catch(() => {});
  countDown(timeoutMs).catch(() => {});
}
const ending = await run().catch(notStarted);
exited = true;
// Any loss of output is recorded before the exit status, so that a reader who sees the status also knows whether the
// output is complete.
await spilled;
await retryUntilWritten(() => folder.write('exit', ending));

// On Linux the command's orphans become children of this process. When no child is left to reap, all of the command's
// processes are gone.
for (let reaped = libc?.reap() ?? -1; reaped >= 0; reaped = libc?.reap() ?? -1)
  if (reaped === 0) await sleep(POLL_MS);
await Promise.race([Promise.all(drained), sleep(DRAIN_MS)]);
await spilled;
process.exit(0);

/**
 * Retries a write until it succeeds, for example once a full disk has room again. No other process knows the command's
 * result, so this gives up only if the folder is deleted.
 */
async function retryUntilWritten(write: () => Promise<void>): Promise<void> {
  for (; existsSync(path); await sleep(TICK_MS)) {
    try {
      return await write();
    } catch {}
  }
}

async function countDown(ms: number): Promise<void> {
  for (let left = ms; left > 0 && !exited; ) {
    const before = performance.now();
    await sleep(Math.min(left, TICK_MS));
    left -= Math.min(performance.now() - before, LONGEST_TICK_MS);
  }
  if (!exited) await folder.remove('timeLeft');
}

async function run(): Promise<Exit> {
  const [program = '', ...args] = sandbox ? [process.execPath, builtFile('bin/sandbox.js')] : command;
  const env = { ...input.env, [TAG_VARIABLE]: tag };
  const stdin = await openInput();
  const pipes = { stdout: libc?.pipe(), stderr: libc?.pipe() };
  const child = spawn(program, args, {
    cwd,
    // The sandbox's program runs outside the sandbox, so the command's variables must not affect it.
    env: sandbox ? { [TAG_VARIABLE]: tag } : env,
    // The command gets its own session and process group, so that it cannot kill the supervisor with `kill 0`.
    detached: true,
    stdio: [
      stdin ?? 'ignore',
      pipes.stdout?.write ?? 'pipe',
      pipes.stderr?.write ?? 'pipe',
      sandbox ? 'pipe' : 'ignore',
    ],
  });
  (child.stdio[3] as Socket | null)?.on('error', () => {}).end(JSON.stringify({ ...input, env }));
  const identity = identify(child.pid ?? 0);
  if (stdin !== undefined) closeSync(stdin);
  for (const stream of ['stdout', 'stderr'] as const) {
    const pipe = pipes[stream];
    if (pipe) closeSync(pipe.write);
    const reader = pipe ? new Socket({ fd: pipe.read, readable: true, writable: false }) : child[stream];
    reader?.on('data', (bytes: Buffer) => {
      if (!output.write({ stream, bytes }))
        spilled ??= retryUntilWritten(() => folder.write('spilled', true));
    });
    drained.push(new Promise((resolve) => reader?.on('close', resolve).on('error', resolve)));
  }
  // Orphans that exit while the command runs are reaped here, or they would stay zombies. Node.js reaps the command
  // itself.
  process.on('SIGCHLD', () => libc?.reapOthers(child.pid ?? 0));
  const [exit] = await Promise.all([
    new Promise<Exit>((resolve, reject) =>
      child.on('exit', (exitCode, signal) => resolve({ exitCode, signal })).on('error', reject),
    ),
    identity && folder.write('child', identity).catch(() => {}),
  ]);
  if (!libc && child.pid) await folder.write('orphans', listProcessGroup(child.pid)).catch(() => {});
  if (!sandbox || !exit.exitCode) return exit;
  // If the sandbox itself failed, the exit status says nothing about the command.
  const report = await folder.read('sandbox');
  return report ? { ...exit, failure: report.failure } : { exitCode: null, signal: null, lost: 'sandbox' };
}

/**
 * Opens the command's stdin, if it has one. Opening a named pipe blocks until there is a writer, so a pipe whose writer
 * has died is treated as no input.
 */
async function openInput(): Promise<number | undefined> {
  const stats = statSync(folder.stdin, { throwIfNoEntry: false });
  return stats?.isFile() || (stats && isRunning(await folder.read('feeder')))
    ? openSync(folder.stdin, 'r')
    : undefined;
}

/** Describes a failure to start, with a shell's exit codes: 127 if the program is missing, and otherwise 126. */
function notStarted(error: unknown): Exit {
  const missing = isMissing(command[0] ?? '', error);
  const reason = !existsSync(cwd)
    ? `the folder ${cwd} is gone`
    : missing
      ? 'there is no such program'
      : codeOf(error) === 'EACCES'
        ? 'it is not executable'
        : messageOf(error);
  return { exitCode: missing ? 127 : 126, signal: null, failure: `Cannot start ${command[0]}: ${reason}.` };
}
