/**
 * The supervisor: a detached process that starts one command, records its output and its exit, and stays
 * until nothing of the command is left. It needs neither the worker nor the server, and sends no signal.
 */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, openSync, statSync } from 'node:fs';
import { Socket } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf } from '../contracts/errors.ts';
import { CommandFolder, type Exit } from './command-folder.ts';
import { isMissing } from './find-program.ts';
import { identify, isRunning, ownIdentity } from './identity.ts';
import { loadLibc } from './libc.ts';
import { OutputWriter } from './output.ts';
import { groupOf, TAG_VARIABLE } from './tree.ts';

/** Comes on stdin, so that neither the arguments nor the environment show in the process list as the supervisor's. */
export interface SupervisorInput {
  folder: string;
  command: string[];
  cwd: string;
  env: Record<string, string>;
  timeoutMs?: number;
}

const LOOK_MS = 20;
/** How long a pipe may stay open after the command's end: something outside its tree may hold it. */
const DRAIN_MS = 1000;
const TICK_MS = 250;
/** Whatever a tick takes beyond this was sleep. No clock leaves sleep out on every system. */
const LONGEST_TICK_MS = 1000;

const { folder: path, command, cwd, env, timeoutMs } = (await json(process.stdin)) as SupervisorInput;
const folder = new CommandFolder(path);
const tag = randomUUID();
const libc = await loadLibc();
libc?.adoptOrphans();
if (!(await folder.claim({ supervisor: ownIdentity(), tag }))) process.exit(0);

const output = new OutputWriter(path);
const drained: Promise<unknown>[] = [];
/** The recording of lost output, once some was lost. */
let spilled: Promise<void> | undefined;
let exited = false;
if (timeoutMs) {
  await folder.write('timeLeft', true).catch(() => {});
  countDown(timeoutMs).catch(() => {});
}
const ending = await run().catch(notStarted);
exited = true;
// Whoever reads the status may take the output for whole.
await spilled;
await insist(() => folder.write('exit', ending));

// Orphans have become this process's children. Collecting the last of them is the proof that the tree is gone.
for (let reaped = libc?.reap() ?? -1; reaped >= 0; reaped = libc?.reap() ?? -1)
  if (reaped === 0) await sleep(LOOK_MS);
await Promise.race([Promise.all(drained), sleep(DRAIN_MS)]);
await spilled;
process.exit(0);

/** Only this process knows how the command ended, so it outwaits a full disk. It gives up if the folder is gone. */
async function insist(write: () => Promise<void>): Promise<void> {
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
  const [program = '', ...args] = command;
  const stdin = await openInput();
  const pipes = { stdout: libc?.pipe(), stderr: libc?.pipe() };
  const child = spawn(program, args, {
    cwd,
    env: { ...env, [TAG_VARIABLE]: tag },
    // In a session of its own, so that a `kill 0` of the command's does not end its supervisor.
    detached: true,
    stdio: [stdin ?? 'ignore', pipes.stdout?.write ?? 'pipe', pipes.stderr?.write ?? 'pipe'],
  });
  const identity = identify(child.pid ?? 0);
  if (stdin !== undefined) closeSync(stdin);
  for (const stream of ['stdout', 'stderr'] as const) {
    const pipe = pipes[stream];
    if (pipe) closeSync(pipe.write);
    const reader = pipe ? new Socket({ fd: pipe.read, readable: true, writable: false }) : child[stream];
    reader?.on('data', (bytes: Buffer) => {
      if (!output.write({ stream, bytes })) spilled ??= insist(() => folder.write('spilled', true));
    });
    drained.push(new Promise((resolve) => reader?.on('close', resolve).on('error', resolve)));
  }
  // Orphans that end while the command runs would stay zombies. Node.js collects the command itself.
  process.on('SIGCHLD', () => libc?.reapOthers(child.pid ?? 0));
  const [exit] = await Promise.all([
    new Promise<Exit>((resolve, reject) =>
      child.on('exit', (exitCode, signal) => resolve({ exitCode, signal })).on('error', reject),
    ),
    identity && folder.write('child', identity).catch(() => {}),
  ]);
  if (!libc && child.pid) await folder.write('orphans', groupOf(child.pid)).catch(() => {});
  return exit;
}

/** Opening a pipe waits for its writer, so a pipe whose feeder is gone counts as no input. */
async function openInput(): Promise<number | undefined> {
  const input = statSync(folder.stdin, { throwIfNoEntry: false });
  return input?.isFile() || (input && isRunning(await folder.read('feeder')))
    ? openSync(folder.stdin, 'r')
    : undefined;
}

/** With the statuses that a shell gives. */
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
