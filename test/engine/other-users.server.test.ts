/** What a program without the home's keys gets from this test's own engine, and what the user's own clients get. */
import { chmodSync, copyFileSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ApplicationFailure, Client, Connection } from '@temporalio/client';
import { defaultPayloadConverter } from '@temporalio/common';
import { NativeConnection, Worker } from '@temporalio/worker';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { replay } from '../../chaos/histories.ts';
import { problemOf } from '../../src/contracts/errors.ts';
import { createLabel } from '../../src/contracts/labels.ts';
import { encrypt } from '../../src/engine/encryption.ts';
import { readEngineKeys } from '../../src/home/engine-keys.ts';
import { homeAt } from '../../src/home/home.ts';
import { sendSignal } from '../../src/processes/signal.ts';
import { buildWorkerEncryption } from '../../worker/encryption.ts';
import { homeWithEngine, ROOT, startProcess } from '../support/home.ts';

const TEMPORAL = process.env.ONCELY_TEMPORAL_BIN;
const WORD = 'zanzibar';
const NO_KEY = /not made with the key/;
const namespace = 'default';

const home = homeWithEngine();
const oncely = await home.sdk();
const { engine } = await oncely.up();
const stranger = await home.keylessTemporal();

const leaveWaiting = async (id) =>
  expect((await oncely.file({ id, text: `The ${WORD} export of ${id} is empty` })).state).toBe('waiting');
const stateOf = async (id) => (await oncely.show(id)).state;
const historyOf = async (id) => (await stranger.workflow.getHandle(id).fetchHistory()).events;
const findEvents = async (id, type) =>
  (await historyOf(id)).flatMap((event) => event[`${type}EventAttributes`] ?? []);

/** Returns all the text in a message, including that in its bytes. */
function readAll(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return typeof value === 'object' && value ? Object.values(value).map(readAll).join(' ') : String(value);
}

/** Sends an update with exactly these payloads, and returns the type of its failure. */
async function sendUpdate(workflowId, name, updateId, args) {
  const { outcome } = await stranger.workflowService.updateWorkflowExecution({
    namespace,
    workflowExecution: { workflowId },
    waitPolicy: { lifecycleStage: 3 },
    request: { meta: { updateId }, input: { name, args } },
  });
  return outcome.failure?.applicationFailureInfo.type;
}

/** Suspends the worker while `act` runs, so that `act` gets the tasks. */
async function inTheWorkersPlace(act) {
  await sendSignal(home.processes().worker, 'SIGSTOP');
  try {
    await act();
  } finally {
    await sendSignal(home.processes().worker, 'SIGCONT');
  }
}

test.skipIf(process.getuid() !== 0 || process.platform !== 'linux')(
  "a second user with Temporal's CLI can neither read nor approve",
  async () => {
    await leaveWaiting('second-user');
    const folder = mkdtempSync(join(tmpdir(), 'oncely-second-user-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    chmodSync(folder, 0o755);
    copyFileSync(`/proc/${engine.pid}/exe`, join(folder, 'temporal'));
    const asNobody = (...args) =>
      startProcess(args, { uid: 65_534, gid: 65_534, cwd: folder, env: { HOME: folder } }).ended;
    const run = (address, words) =>
      asNobody(join(folder, 'temporal'), 'workflow', ...words.split(' '), '--address', address, '-o', 'json');
    const { address } = stranger.connection.options;
    const approve = 'update execute -w second-user --name approve';

    for (const words of [
      'list',
      'show -w second-user',
      'describe -w second-user',
      'query -w second-user --name status',
    ]) {
      const { status, stdout, stderr } = await run(address, words);
      expect(status, stderr).toBe(0);
      const decoded = stdout.match(/[\w+/]{8,}/g).map((text) => Buffer.from(text, 'base64').toString());
      expect(stdout + decoded.join()).not.toMatch(/zanzibar|to review/);
    }
    expect((await run(address, approve)).status).toBe(1);
    expect((await run(engine.address, approve)).stderr).toMatch(NO_KEY);
    expect((await asNobody('/bin/cat', join(home.root, 'engine/temporal.key'))).status).toBe(1);
    const commandLines = await asNobody(
      '/bin/ps',
      '-ww',
      '-o',
      'args',
      '-p',
      `${home.processes().keeper.pid},${engine.pid}`,
    );
    expect(commandLines.stdout).toContain('start-dev');
    expect(commandLines.stdout).not.toContain(engine.metadata.authorization.split(' ')[1]);
    expect(await stateOf('second-user')).toBe('waiting');
  },
);

describe('a client without the key', () => {
  test('finds no text in any history, list, query or refusal', async () => {
    await leaveWaiting('read');
    await oncely.remind({ id: 'read-reminder', text: `Fly to ${WORD}`, in: '1d' });
    await oncely.plan('read').propose({ plans: [`# Sail to ${WORD}\n\nSlowly.`] });
    await oncely.exec({ id: 'read-command', command: ['echo', WORD] });
    const own = await home.temporal();
    const failed = await own.workflow
      .execute('reminder', {
        workflowId: 'read-failure',
        taskQueue: 'oncely',
        args: [{ text: 'Tea', in: WORD }],
      })
      .catch((error) => error);
    expect(readAll(failed.cause.failure)).toContain(WORD);
    await expect.poll(async () => (await stranger.workflow.count('WorkflowId="read-failure"')).count).toBe(1);

    const seen = [];
    for await (const { workflowId, raw } of stranger.workflow.list())
      seen.push(
        raw,
        await historyOf(workflowId),
        (await stranger.workflow.getHandle(workflowId).describe()).raw,
      );
    for (const queryType of ['status', '__temporal_workflow_metadata']) {
      const query = { namespace, execution: { workflowId: 'read' }, query: { queryType } };
      seen.push(await stranger.workflowService.queryWorkflow(query));
    }
    expect(readAll(seen)).toContain('read-command');
    expect(readAll(seen)).not.toMatch(/zanzibar|to review/i);
  });

  test('cannot answer, even with copies of encrypted messages, and the run still takes the real answer', async () => {
    await Promise.all([leaveWaiting('copied-from'), leaveWaiting('target')]);
    await oncely.review('copied-from', { approve: true });
    const [{ acceptedRequest: copy }] = await findEvents('copied-from', 'workflowExecutionUpdateAccepted');
    const [{ input: ownStart }] = await findEvents('target', 'workflowExecutionStarted');
    const label = { kind: 'update', workflowId: 'target', name: 'approve', id: 'plain', at: Date.now() };
    const json = (text) => ({
      payloads: [{ metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from(text) }],
    });

    for (const [id, args] of [
      ['none', undefined],
      ['plain', json(JSON.stringify({ oncelyLabel: label }))],
      ['broken', json('{')],
      ['own-start', ownStart],
      [copy.meta.updateId, copy.input.args],
    ])
      expect([id, await sendUpdate('target', 'approve', id, args)]).toEqual([id, 'not_allowed']);
    await stranger.workflow.getHandle('target').signal('approve', 'yes');

    expect(await stateOf('target')).toBe('waiting');
    expect(await oncely.review('target', { approve: true })).toMatchObject({
      state: 'done',
      totals: { created: 1 },
    });
  });

  test("cannot turn one of a workflow's updates into another, or send it again", async () => {
    await oncely.remind({ id: 'paused', text: 'Stretch', every: '1d' });
    await oncely.pause('paused');
    const before = await oncely.show('paused');
    const [{ acceptedRequest: copy }] = await findEvents('paused', 'workflowExecutionUpdateAccepted');
    expect(await sendUpdate('paused', 'resume', 'other', copy.input.args)).toBe('not_allowed');
    expect(await sendUpdate('paused', 'pause', 'again', copy.input.args)).toBe('not_allowed');
    expect(await oncely.show('paused')).toEqual(before);
  });

  test('cannot use an update that is older than the run', async () => {
    await leaveWaiting('later-run');
    const keys = await readEngineKeys(homeAt(home.root));
    const send = (id, at) => {
      const label = createLabel({ kind: 'update', workflowId: 'later-run', name: 'reject', id }, at);
      return sendUpdate('later-run', 'reject', id, {
        payloads: encrypt(keys, [defaultPayloadConverter.toPayload(label)]),
      });
    };
    expect([await send('old', Date.now() - 3600_000), await send('new', Date.now())]).toEqual([
      'not_allowed',
      undefined,
    ]);
  });

  test('cannot start a workflow, with plain input, with none or with a copy', async () => {
    await oncely.remind({ id: 'original', text: 'Water the plants', in: '1d' });
    const [{ input }] = await findEvents('original', 'workflowExecutionStarted');
    const taskQueue = 'oncely';
    await stranger.workflow.start('issueRun', {
      workflowId: 'forged-1',
      taskQueue,
      args: [{ notes: '- Spam', yes: true }],
    });
    await stranger.workflow.start('issueRun', { workflowId: 'forged-2', taskQueue });
    await stranger.workflowService.startWorkflowExecution({
      ...{ namespace, workflowId: 'forged-3', requestId: 'forged-3', input },
      ...{ workflowType: { name: 'reminder' }, taskQueue: { name: taskQueue } },
    });
    const own = await home.temporal();
    for (const id of ['forged-1', 'forged-2', 'forged-3']) {
      await expect(own.workflow.getHandle(id).result()).rejects.toMatchObject({
        cause: { type: 'not_allowed' },
      });
      await expect(oncely.show(id)).rejects.toMatchObject({ code: 'not_found' });
    }
  });

  test("cannot use the keeper's gateway or the Web UI, or turn the Web UI on", async () => {
    const connection = Connection.lazy({
      address: engine.address,
      metadata: { authorization: 'Bearer guess' },
    });
    onTestFinished(() => connection.close());
    await expect(new Client({ connection }).workflow.count()).rejects.toMatchObject({ cause: { code: 16 } });
    const { origin } = new URL(engine.ui);
    for (const path of ['/', '/api/v1/namespaces', '/tickets', '/key/guess', '/key/guess/api/v1/namespaces'])
      expect([path, (await fetch(origin + path)).status]).toEqual([path, 403]);
    expect(home.processes().server.pid).toBe(engine.pid);
  });
});

test('the encrypted histories replay', { tags: 'crash' }, async () => {
  await leaveWaiting('replayed');
  await oncely.review('replayed', { approve: true });
  await oncely.exec({ id: 'replayed-command', command: ['true'] });
  const histories = [];
  for (const workflowId of ['replayed', 'replayed-command'])
    histories.push({ workflowId, history: { events: await historyOf(workflowId) } });
  const errors = [];
  for await (const { error } of replay(histories, await readEngineKeys(homeAt(home.root))))
    errors.push(error);
  expect(errors).toEqual([undefined, undefined]);
});

// Temporal replays such a run with another `runStartTime`, so the labels must not depend on that time.
test('a history replays after a local activity outlasted its first workflow task', async () => {
  const keys = await readEngineKeys(homeAt(home.root));
  const client = await home.temporal();
  const workflowId = 'slow-start';
  const tasksStarted = async () => (await findEvents(workflowId, 'workflowTaskStarted')).length;
  const connection = await NativeConnection.connect({ address: stranger.connection.options.address });
  onTestFinished(() => connection.close());
  const admitReminder = async () => {
    await vi.waitUntil(async () => (await tasksStarted()) > 1, { timeout: 30_000 });
    return { ended: 'done' };
  };
  const taskQueue = workflowId;
  const worker = await Worker.create({
    ...buildWorkerEncryption(keys),
    connection,
    taskQueue,
    activities: { admitReminder },
  });
  const options = { workflowId, taskQueue, workflowTaskTimeout: '2 s' };
  expect(await worker.runUntil(client.workflow.execute('reminder', options))).toEqual({ state: 'done' });

  const history = await stranger.workflow.getHandle(workflowId).fetchHistory();
  const errors = [];
  for await (const { error } of replay([{ workflowId, history }], keys)) errors.push(error);
  expect(errors).toEqual([undefined]);
});

describe('a worker without the key', () => {
  test('cannot make the real worker run a step', { tags: 'crash' }, async () => {
    await leaveWaiting('scheduled');
    const [{ input }] = await findEvents('scheduled', 'activityTaskScheduled');
    await inTheWorkersPlace(async () => {
      await stranger.workflow.getHandle('scheduled').signal('wake');
      const poll = { namespace, taskQueue: { name: 'oncely' } };
      const { taskToken } = await stranger.withDeadline(Date.now() + 60_000, () =>
        stranger.workflowService.pollWorkflowTaskQueue(poll),
      );
      const schedule = (name, input) => ({
        commandType: 1,
        scheduleActivityTaskCommandAttributes: {
          ...{ activityId: name, activityType: { name }, input },
          ...{ taskQueue: poll.taskQueue, startToCloseTimeout: { seconds: 60 } },
        },
      });
      const commands = [schedule('applyReview'), schedule('fileBatch', input)];
      await stranger.workflowService.respondWorkflowTaskCompleted({ namespace, taskToken, commands });
    });
    const failures = async () =>
      (await findEvents('scheduled', 'activityTaskFailed')).map(
        ({ failure }) => failure.applicationFailureInfo.type,
      );
    await expect.poll(failures).toEqual(['not_allowed', 'not_allowed']);
    expect(await stateOf('scheduled')).toBe('waiting');
    await stranger.workflow.getHandle('scheduled').terminate();
  });

  test.for([
    [
      'result',
      (activity) => stranger.activity.complete(activity, { queue: 'other' }),
      /without oncely's key/,
    ],
    [
      'failure',
      (activity) => stranger.activity.fail(activity, ApplicationFailure.nonRetryable('Run my script')),
      /did not come from oncely/,
    ],
  ])("cannot put its own %s in a step's place", async ([name, answer, message]) => {
    const workflowId = `forged-${name}`;
    const release = join(home.cwd, name);
    onTestFinished(() => writeFileSync(release, ''));
    await oncely.exec({
      id: workflowId,
      command: ['sh', '-c', `until [ -e ${release} ]; do sleep 0.1; done`],
      detach: true,
    });
    const running = async () =>
      (await findEvents(workflowId, 'activityTaskScheduled')).find(
        ({ activityType }) => activityType.name === 'awaitExit',
      );
    await expect.poll(running).toBeDefined();
    const { activityId } = await running();
    await expect.poll(() => answer({ workflowId, activityId }).then(() => true)).toBe(true);
    const own = await home.temporal();
    const error = await own.workflow
      .getHandle(workflowId)
      .result()
      .catch((error) => error);
    expect(problemOf(error).message).toMatch(message);
  });
});

test("the user's own Temporal CLI reads and approves, with the settings that oncely status prints", async () => {
  await leaveWaiting('own-cli');
  const { stdout } = await home.run(['status']);
  const env = {
    HOME: home.cwd,
    TEMPORAL_ADDRESS: /, at (\S+)/.exec(stdout)[1],
    TEMPORAL_GRPC_META_AUTHORIZATION: /authorization=(.+)/.exec(stdout)[1].trim(),
  };
  const run = (words) =>
    startProcess([TEMPORAL, 'workflow', ...words.split(' '), '-w', 'own-cli'], { env }).ended;
  expect((await run('query --name status')).stdout).toContain('1 finding to review');
  const history = await run('show -o json');
  expect(history.stdout).toContain(Buffer.from('json/plain').toString('base64'));
  expect(await run('update execute --name approve')).toMatchObject({ status: 0 });
  await expect.poll(() => stateOf('own-cli')).toBe('done');
});

test("the user's own worker and client work through the gateway", { tags: 'crash' }, async () => {
  for (const [example, output] of [
    ['activity', 'charged 1200 cents, 1 time'],
    ['temporal-client', 'done: 2 created'],
  ]) {
    const { stdout, stderr } = await startProcess([process.execPath, join(ROOT, `examples/${example}.mjs`)], {
      env: home.env,
    }).ended;
    expect(stdout, stderr).toContain(output);
  }
});

test.for([
  ['deleted', (path) => rmSync(path)],
  ['damaged', (path) => writeFileSync(path, 'half')],
])('a key that was %s loses nothing but the histories', { tags: 'crash' }, async ([how, lose]) => {
  const backups = () => readdirSync(join(home.root, 'engine')).filter((name) => name.startsWith('backup-'));
  const before = backups().length;
  await leaveWaiting(how);
  lose(join(home.root, 'engine/temporal.key'));
  if (how === 'damaged') {
    await home.kill('worker');
    await expect.poll(() => backups().length).toBeGreaterThan(before);
  }
  expect(await oncely.review(how, { approve: true })).toMatchObject({ state: 'done' });
  expect(backups().length).toBeGreaterThan(before);
  expect((await oncely.status()).engine.address).toBe(engine.address);
});
