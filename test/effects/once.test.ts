/** `oncely.once`. These tests have no server, so they also show that it needs none. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { NotSent, OncelyError } from '../../src/client/index.ts';
import { ROOT, startProcess, testHome } from '../support/home.ts';

const home = testHome();
const oncely = await home.sdk();
const QUICK = { timeout: '5s', settle: '10ms' };

const lost = () => Promise.reject(new Error('the reply was lost'));
const doubtOf = async (key) => (await oncely.list()).find(({ summary }) => summary === key);
async function inDoubt(key) {
  await expect(oncely.once(key, lost)).rejects.toMatchObject({
    code: 'unconfirmed',
    cause: expect.any(Error),
  });
  return (await doubtOf(key)).id;
}

/** Runs a program that appends a line to a file under this key, and then does `after`. */
function append(key, after, options = {}) {
  const program = `import { appendFileSync } from 'node:fs';
    import { connect } from ${JSON.stringify(join(ROOT, 'dist/src/client/index.js'))};
    const oncely = await connect();
    const send = ({ key }) => { appendFileSync(key, 'sent\\n'); ${after}; return process.pid; };
    console.log(await oncely.once(${JSON.stringify(key)}, send, ${JSON.stringify({ ...QUICK, ...options })}));
    await oncely.close();`;
  return startProcess([process.execPath, '--input-type=module'], { ...home, input: program }).ended;
}
const lines = (key) => readFileSync(join(home.cwd, key), 'utf8');

test('calls at the same moment, and later ones, share one send and its stored result', async () => {
  const send = vi.fn(async ({ key }) => ({ key, at: new Date(0) }));
  const results = await Promise.all([1, 2, 3].map(() => oncely.once('mail', send)));
  expect([...results, await oncely.once('mail', send)]).toEqual(
    Array(4).fill({ key: 'mail', at: '1970-01-01T00:00:00.000Z' }),
  );
  expect([send.mock.calls.length, await doubtOf('mail')]).toEqual([1, undefined]);
  expect([await oncely.once('nothing', () => {}), await oncely.once('null', () => null)]).toEqual([
    undefined,
    null,
  ]);
});

test('processes that race send once', async () => {
  const runs = await Promise.all([1, 2, 3].map(() => append('raced', '', { timeout: '1m' })));
  expect([lines('raced'), new Set(runs.map(({ stdout }) => Number(stdout))).size]).toEqual(['sent\n', 1]);
  expect(runs.map(({ status }) => status)).toEqual([0, 0, 0]);
});

test('a process that is killed as it sends shows in the list and the inbox, though nobody calls again', {
  tags: 'crash',
}, async () => {
  await append('killed', "process.kill(process.pid, 'SIGKILL')");
  await expect.poll(() => doubtOf('killed')).toMatchObject({ kind: 'effect', state: 'unconfirmed' });
  const { id } = await doubtOf('killed');
  expect((await append('killed', '')).stderr).toContain(`oncely confirm ${id}`);
  expect((await oncely.inbox()).filter(({ reminder }) => reminder === id)).toHaveLength(1);

  expect((await home.json(['confirm', id, '--result', '42'])).value).toMatchObject({
    state: 'done',
    key: 'killed',
  });
  expect([(await append('killed', '')).stdout, lines('killed')]).toEqual(['42\n', 'sent\n']);
});

test('a retry lets the next call send again, once, and a new doubt is reported anew', async () => {
  const id = await inDoubt('again');
  const send = vi.fn(() => 'second');
  await expect(oncely.once('again', send)).rejects.toMatchObject({ code: 'unconfirmed' });
  expect(await home.json(['retry', id])).toMatchObject({ status: 0, value: { state: 'scheduled' } });
  expect(await oncely.wait(id)).toMatchObject({ state: 'scheduled' });
  await inDoubt('again');
  expect((await oncely.inbox()).filter(({ reminder }) => reminder === id)).toHaveLength(2);

  await oncely.retry(id);
  expect([await oncely.once('again', send), await oncely.once('again', send)]).toEqual(['second', 'second']);
  expect([send.mock.calls.length, (await oncely.show(id)).state]).toEqual([1, 'done']);
  for (const verb of ['retry', 'confirm', 'dismiss'])
    await expect(oncely[verb](id)).rejects.toMatchObject({ code: 'wrong_state' });
});

test('a dismissed doubt leaves the top of the list, and is still not sent again', async () => {
  const [older, newer] = [await inDoubt('older'), await inDoubt('newer')];
  expect((await home.run(['dismiss', newer])).status).toBe(0);
  await expect(oncely.once('newer', () => 1)).rejects.toMatchObject({ code: 'unconfirmed' });
  expect((await oncely.list())[0].id).toBe(older);
  expect(await oncely.show(newer)).toMatchObject({ state: 'unconfirmed', dismissed: true });
});

test('a keyed receiver gets the same key again, and one that never answers ends in doubt until it does', async () => {
  const options = { ...QUICK, receiver: 'keyed' };
  const send = vi.fn(lost);
  await expect(oncely.once('keyed', send, options)).rejects.toMatchObject({ code: 'unconfirmed' });
  expect(send.mock.calls.map(([{ key }]) => key)).toEqual(Array(6).fill('keyed'));
  expect(await doubtOf('keyed')).toMatchObject({ state: 'unconfirmed' });
  expect(await oncely.once('keyed', () => 'ok', options)).toBe('ok');
  expect(await doubtOf('keyed')).toMatchObject({ state: 'done' });
});

test('a searchable receiver is sent to again only if the effect is absent', async () => {
  const there = [];
  const options = { ...QUICK, receiver: 'searchable', find: ({ key }) => there.includes(key) && 'found' };
  const send = vi.fn(({ key }) => {
    if (send.mock.calls.length > 1) there.push(key);
    return lost();
  });
  expect([await oncely.once('search', send, options), there]).toEqual(['found', ['search']]);
});

test("only NotSent frees the key: an error of oncely's from inside is a doubt too", async () => {
  const refused = new NotSent('refused');
  await expect(oncely.once('refused', () => Promise.reject(refused))).rejects.toBe(refused);
  expect(await oncely.once('refused', () => 'ok')).toBe('ok');
  const inner = () => Promise.reject(new OncelyError('unreachable', 'a later step failed'));
  await expect(oncely.once('inner', inner)).rejects.toMatchObject({ code: 'unconfirmed' });
  await expect(oncely.once('inner', () => 'ok')).rejects.toMatchObject({ code: 'unconfirmed' });
});

test('the timeout aborts the signal, and a result that is no JSON is not sent again', async () => {
  const hang = ({ signal }) => new Promise((_, reject) => signal.addEventListener('abort', reject));
  await expect(oncely.once('hang', hang, { timeout: '500ms' })).rejects.toMatchObject({
    code: 'unconfirmed',
  });
  const send = vi.fn(() => 1n);
  for (const _ of [1, 2]) await expect(oncely.once('big', send)).rejects.toThrow('happened, but');
  expect(send).toHaveBeenCalledOnce();
});

test("no key of a user's is one of oncely's, and no ID of a user's is an effect's", async () => {
  const id = await inDoubt('taken');
  for (const key of [id, 'r.1:1893488400000:webhook', 'a\0b'])
    expect(await oncely.once(key, () => key)).toBe(key);
  await expect(oncely.remind({ id, text: 'x', in: '1h' })).rejects.toMatchObject({ code: 'bad_input' });
});

test.each([
  ['', {}],
  [7, {}],
  ['k', { receiver: 'searchable' }],
  ['k', { find: () => {} }],
  ['k', { receiver: 'idempotent' }],
  ['k', { timeout: 5000 }],
])('the key %j with %j is refused before anything is sent', async (key, options) => {
  const send = vi.fn();
  await expect(oncely.once(key, send, options)).rejects.toMatchObject({ code: 'bad_input' });
  expect(send).not.toHaveBeenCalled();
});
