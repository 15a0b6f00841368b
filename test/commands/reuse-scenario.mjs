// Runs in a PID namespace of its own, where the next PID can be chosen. It prints what it saw as JSON.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { connect } from '../../dist/src/client/index.js';
import { identify, isRunning } from '../../dist/src/processes/identity.js';
import { sendSignal } from '../../dist/src/processes/signal.js';

const oncely = await connect();
const { address, metadata, namespace } = (await oncely.up()).engine;
// The SDK's cancel would wait for the end, and restart the worker meanwhile.
const { workflow } = new Client({
  namespace,
  connection: await Connection.connect({ address, metadata, connectTimeout: '1 minute' }),
});
const read = (name) => (existsSync(name) ? readFileSync(name, 'utf8').trim() : '');
async function until(holds) {
  while (!holds()) await sleep(20);
}

let lastPid = 8000;

async function scenario(id, workerDown) {
  // The leader obeys TERM, which frees its PID and its group. Its child holds the ladder in the grace period.
  // It waits on a pipe, since each `sleep` of a loop could take the PID that is meant for the innocent.
  execFileSync('mkfifo', [`${id}.go`]);
  const child = `trap "" TERM; exec 3<> ${id}.go; echo up > ${id}.child; read go <&3`;
  // The leader's PID is far above those that are handed out meanwhile, so that no thread takes it first.
  const script = `echo 400 > /proc/sys/kernel/ns_last_pid; setsid sh -c '${child}' & echo $$ > ${id}.pid; wait`;
  lastPid += 2000;
  writeFileSync('/proc/sys/kernel/ns_last_pid', String(lastPid));
  await oncely.exec({ id, command: ['sh', '-c', script], grace: '1h', detach: true });
  await until(() => read(`${id}.child`) && read(`${id}.pid`));
  const pid = Number(read(`${id}.pid`));
  await workflow.getHandle(id).cancel();
  await until(() => !existsSync(`/proc/${pid}`));

  const { keeper, worker } = JSON.parse(read(`${process.env.ONCELY_HOME}/engine/state.json`));
  if (workerDown) for (const identity of [keeper, worker]) await sendSignal(identity, 'SIGKILL');
  const takeOver = `echo ${pid - 1} > /proc/sys/kernel/ns_last_pid; setsid sleep 600 >&- 2>&- & echo $!`;
  const innocent = identify(
    Number(execFileSync('sh', ['-c', takeOver], { stdio: ['ignore', 'pipe', 'ignore'] })),
  );
  writeFileSync(`${id}.go`, 'go\n');
  const { stop } = await oncely.wait(id);
  return { pid, innocent: innocent.pid, alive: isRunning(innocent), mismatches: stop.mismatches };
}

/** A new thread of the server or the worker can still take the PID first. Then nothing was reused, and nothing is shown. */
async function untilReused(name, workerDown) {
  for (let attempt = 1; ; attempt++) {
    const seen = await scenario(`${name}-${attempt}`, workerDown);
    if (seen.innocent === seen.pid || attempt === 5) return seen;
  }
}

console.log(JSON.stringify([await untilReused('in-grace', false), await untilReused('worker-down', true)]));
process.exit(0);
