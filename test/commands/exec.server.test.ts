import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Backend } from '../../src/client/backend.ts';
import { command } from '../../src/client/command.ts';
import { CommandFolder } from '../../src/processes/command-folder.ts';
import { identify, isRunning } from '../../src/processes/identity.ts';
import { sendSignal } from '../../src/processes/signal.ts';
import { readExecution } from '../../src/store/executions.ts';
import { CRASH_POINTS, homeWithEngine, isAlive, startProcess } from '../support/home.ts';

const home = homeWithEngine(CRASH_POINTS);
let oncely;
beforeAll(async () => {
  await home.run(['up']);
  oncely = await home.sdk();
});

const start = (id, script, options) =>
  oncely.exec({ id, command: ['sh', '-c', script], detach: true, ...options });
const lines = (name) =>
  existsSync(join(home.cwd, name))
    ? readFileSync(join(home.cwd, name), 'utf8').split('\n').filter(Boolean)
    : [];
const written = async (name, count = 1) => {
  await expect.poll(() => lines(name).length).toBeGreaterThanOrEqual(count);
  return lines(name);
};
const folderOf = (id) => CommandFolder.of(home.root, id, 0);
const waitFor = (name) => `until [ -e ${name} ]; do sleep 0.05; done`;

describe('like running the program', () => {
  test('stdin, both streams, the folder, the words and the status pass through', async () => {
    const script = 'cat; pwd; printf %s "$0" > /dev/stderr; exit 7';
    const result = await home.run(['exec', '--', 'sh', '-c', script, '$(touch x) --json'], {
      input: 'piped\n',
    });
    expect(result).toMatchObject({ status: 7, stdout: `piped\n${home.cwd}\n`, stderr: '$(touch x) --json' });
  });

  test('output is live, and Ctrl-C stops the command', async () => {
    const { child, output, ended } = home.start([
      'exec',
      '--id',
      'live',
      '--',
      'sh',
      '-c',
      'echo $$; exec sleep 600',
    ]);
    await expect.poll(() => output.stdout).toMatch(/\d\n/);
    child.kill('SIGINT');
    expect((await ended).status).toBe(130);
    expect([isAlive(Number(output.stdout)), (await oncely.show('live')).state]).toEqual([false, 'cancelled']);
  });

  test('credentials stay out unless named, and no value or argument enters the history or stays on disk', async () => {
    const env = {
      PLAIN: 'plain-value',
      API_TOKEN: 'named-value',
      DB_PASSWORD: 'hidden',
      DB: 'postgres://u:p"q@h/d',
    };
    const args = [
      'exec',
      '--id',
      'env',
      '--env',
      'API_TOKEN',
      '--',
      'printenv',
      'PLAIN',
      'API_TOKEN',
      'DB_PASSWORD',
      'DB',
    ];
    const { value } = await home.json(args, { env });
    expect(value).toMatchObject({
      stdout: 'plain-value\nnamed-value\n',
      withheld: expect.arrayContaining(['DB', 'DB_PASSWORD']),
    });
    const { events } = await (await home.temporal()).workflow.getHandle('env').fetchHistory();
    const history = Buffer.concat(events.map((event) => event.constructor.encode(event).finish())).toString();
    expect(history).toContain('oncely-host-');
    expect(history).not.toMatch(/-value|PLAIN/);
    await expect.poll(() => readdirSync(join(home.root, 'secrets'))).toEqual([]);
  });

  test('a missing program fails as in a shell', async () => {
    expect(await oncely.exec({ command: ['no-such-program'] })).toMatchObject({
      state: 'failed',
      exitCode: 127,
      error: { code: 'cannot_start' },
    });
  });

  test('an ID runs its command once, until a retry is asked for', async () => {
    const ask = () =>
      oncely.exec({ id: 'again', command: ['sh', '-c', 'cat >> again; exit 1'], input: 'ran\n' });
    await Promise.all([ask(), ask()]);
    await ask();
    expect(lines('again')).toEqual(['ran']);
    expect((await oncely.retry('again')).exitCode).toBe(1);
    expect(lines('again')).toEqual(['ran', 'ran']);
  });

  test('two retries of one failure run the command once more, even if the second is slow', async () => {
    await oncely.exec({ id: 'raced', command: ['sh', '-c', 'echo ran >> raced; exit 1'] });
    const slow = new Backend({ home: home.root });
    onTestFinished(() => slow.close());
    const seen = await readExecution(await slow.store(), 'raced');

    await oncely.retry('raced');
    await command.retry(slow, seen);

    await oncely.wait('raced');
    expect(lines('raced')).toEqual(['ran', 'ran']);
  });

  test('under one ID, the same piped input is a repeat and any other is refused', async () => {
    const input = 'a line of input\n'.repeat(20_000);
    const pipe = async (input) =>
      (await home.json(['exec', '--id', 'piped', '--', 'wc', '-l'], { input })).value;
    const first = await pipe(input);
    expect(Number(first.stdout)).toBe(20_000);
    const [same, ...others] = await Promise.all([input, `${input}more`, input.replace('a', 'b')].map(pipe));
    expect([same, ...others.map(({ error }) => error?.code)]).toEqual([first, 'id_conflict', 'id_conflict']);
  });

  test('a Temporal client can neither name a program nor run a finished command again', async () => {
    const { workflow } = await home.temporal();
    for (const workflowId of ['forged', 'again']) {
      const args = [{ command: ['touch', join(home.cwd, 'forged')] }];
      await expect(workflow.execute('command', { taskQueue: 'oncely', workflowId, args })).rejects.toThrow();
    }
    expect([existsSync(join(home.cwd, 'forged')), lines('again').length]).toEqual([false, 2]);
  });
});

describe('stopping', () => {
  test('a timeout ends the whole tree, and gives 124', async () => {
    home.write(
      'tree.sh',
      `stubborn() { trap '' TERM; exec "$@" sh -c 'echo $$ >> tree; while :; do sleep 1; done'; }
      stubborn env &
      (stubborn perl -MPOSIX -e 'setsid; fork and exit; exec @ARGV' ${process.platform === 'linux' ? 'env -i PATH="$PATH"' : 'env'} &)
      trap 'stubborn env & exit' TERM
      while :; do sleep 0.05; done`,
    );
    // On a busy machine the time can be up before the tree has grown. Then it is given longer.
    for (const seconds of [1, 4, 16]) {
      home.write('tree', '');
      const times = ['--timeout', `${seconds}s`, '--grace', `${seconds}s`];
      const { value, status } = await home.json(['exec', ...times, '--', 'sh', 'tree.sh']);
      expect([status, value.state, value.timedOut, value.stop.survivors]).toEqual([124, 'failed', true, []]);
      if (lines('tree').map(Number).some(isAlive) || lines('tree').length === 3) break;
    }
    expect(lines('tree').map(Number).map(isAlive)).toEqual([false, false, false]);
  });

  test('a command that obeys TERM does not wait out its grace period', async () => {
    await start('obeys', `trap 'exit 3' TERM; echo up > obeys; ${waitFor('never')}`, {
      grace: '1h',
    });
    await written('obeys');
    expect(await oncely.cancel('obeys')).toMatchObject({
      state: 'cancelled',
      exitCode: 3,
      timedOut: false,
      stop: { killed: 0 },
    });
  });

  test('what a command leaves behind is stopped, and the result says so', async () => {
    const run = await oncely.exec({ command: ['sh', '-c', 'sleep 600 & echo $!'] });
    expect([run.state, run.stop.terminated, isAlive(Number(run.stdout))]).toEqual(['done', 1, false]);
  });

  test('with its supervisor killed, the processes are still stopped and the status is unknown', async () => {
    await start('orphan', '(sleep 600 & echo $! >> orphan); echo $$ >> orphan; exec sleep 600');
    const pids = (await written('orphan', 2)).map(Number);
    await sendSignal((await folderOf('orphan').read('claim')).supervisor, 'SIGKILL');
    expect(await oncely.wait('orphan')).toMatchObject({
      state: 'failed',
      exitCode: null,
      error: { code: 'lost', message: expect.stringContaining('unknown') },
    });
    expect(pids.map(isAlive)).toEqual([false, false]);
  });

  test("a record that names a stranger's PID sends it nothing, and is reported", async () => {
    const stranger = identify(startProcess(['sleep', '600'], { detached: true }).child.pid);
    await start('forged-record', 'echo up > forged-record; exec sleep 600');
    await written('forged-record');
    await expect.poll(() => folderOf('forged-record').read('child')).toBeDefined();
    await folderOf('forged-record').write('child', { ...stranger, start: '1' });
    expect((await oncely.cancel('forged-record')).stop.mismatches).toEqual([stranger.pid]);
    expect(isRunning(stranger)).toBe(true);
  });
});

describe('crashes', () => {
  const cli = async (...args) => (await home.json(args)).value;

  test('worker killed before the spawn is recorded: one start, and the true status', async () => {
    const crashed = home.crash({ at: 'after a spawn', on: 'supervisor', kill: ['worker'] });
    expect(await oncely.exec({ command: ['sh', '-c', 'echo started >> early; exit 4'] })).toMatchObject({
      exitCode: 4,
    });
    expect([crashed(), lines('early')]).toEqual([true, ['started']]);
  });

  test('everything killed during the run: it goes on, and its output and status are kept', {
    tags: 'crash',
  }, async () => {
    await start('outlives', `echo $$ >> outlives; echo before; ${waitFor('go')}; echo after; exit 5`);
    const [pid] = await written('outlives');
    await home.kill('keeper', 'server', 'worker');
    home.write('go', '');
    await expect.poll(() => isAlive(Number(pid))).toBe(false);
    expect((await home.run(['log', 'outlives', '--follow'])).stdout).toBe('before\nafter\n');
    expect([(await cli('wait', 'outlives')).exitCode, lines('outlives')]).toEqual([5, [pid]]);
  });

  test('worker killed between TERM and KILL: the ladder goes on', { tags: 'crash' }, async () => {
    const script = `trap 'kill -9 ${home.processes().worker.pid}; trap "" TERM' TERM; echo $$ >> ladder; ${waitFor('never')}`;
    const worker = home.processes().worker;
    await start('ladder', script, { grace: '4s' });
    const [pid] = await written('ladder');
    expect(await oncely.cancel('ladder')).toMatchObject({ state: 'cancelled', signal: 'SIGKILL' });
    expect([isRunning(worker), isAlive(Number(pid)), lines('ladder')]).toEqual([false, false, [pid]]);
  });

  test('after a reboot it is lost, and is not run again', async () => {
    await start('reboot', 'echo $$ >> reboot; exec sleep 600');
    const [pid] = await written('reboot');
    await home.kill('keeper', 'worker');
    const claim = await folderOf('reboot').read('claim');
    for (const identity of [claim.supervisor, identify(Number(pid))]) await sendSignal(identity, 'SIGKILL');
    await folderOf('reboot').write('claim', {
      ...claim,
      supervisor: { ...claim.supervisor, boot: 'the boot before' },
    });
    expect(await cli('wait', 'reboot')).toMatchObject({
      state: 'failed',
      error: { code: 'lost', message: expect.stringContaining('restarted') },
    });
    expect(lines('reboot')).toEqual([pid]);
  });
});
