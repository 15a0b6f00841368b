// Preloaded into a home's processes. In the worker, it kills at the point that the home's crash.json names.
import { ChildProcess } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { watchStatements } from './statements.mjs';

if (process.argv[1]?.endsWith('bin/worker.js')) {
  const orders = join(process.env.ONCELY_HOME, 'crash.json');

  const reach = (point, text, lastAct = () => {}) => {
    if (!existsSync(orders)) return;
    const { at, on, kill } = JSON.parse(readFileSync(orders, 'utf8'));
    if (at !== point || !text.includes(on)) return;
    rmSync(orders);
    const processes = JSON.parse(readFileSync(join(process.env.ONCELY_HOME, 'engine/state.json'), 'utf8'));
    if (kill.includes('worker')) lastAct();
    for (const role of kill) process.kill(processes[role].pid, 'SIGKILL');
  };

  const isEffect = (text) => text.startsWith('insert into local_issues');
  let filed = '';
  await watchStatements(
    (text, values) => {
      if (isEffect(text)) filed = String(values);
      if (/^insert into ledger.*do update/s.test(text)) reach('before a result is recorded', '');
    },
    (text) => isEffect(text) && reach('after the effect', filed),
  );

  const { unref } = ChildProcess.prototype;
  ChildProcess.prototype.unref = function () {
    reach('after a spawn', this.spawnargs.join());
    unref.call(this);
  };

  const handle = await open(import.meta.filename);
  const handles = Object.getPrototypeOf(handle);
  await handle.close();
  const { write } = handles;
  handles.write = function (bytes, offset, length, position) {
    reach('inside a line of the log', String(bytes), () =>
      writeSync(this.fd, bytes, offset, length - 40, position),
    );
    return write.call(this, bytes, offset, length, position);
  };
}
