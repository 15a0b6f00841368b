import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { guardedFetch } from '../../src/fetch/guarded-fetch.ts';
import { testHome } from '../support/home.ts';
import { screenshot } from '../support/notes.ts';

/** A loopback server that counts connections, not requests: a refused one must see none. */
async function site(answer = (_request, response) => response.end('hello')) {
  const server = createServer(answer).on('connection', () => own.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  const own = { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}/`, connections: 0 };
  return own;
}

const answers =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address, family: 4 }));
const redirect = (location) => (_request, response) => response.writeHead(302, { location }).end();
const html = (body) => (_request, response) =>
  response.writeHead(200, { 'content-type': 'text/html; charset=windows-1252' }).end(body, 'latin1');

describe('the guard', () => {
  test('refuses a literal, a name, and a name with one bad answer, without connecting', async () => {
    const inner = await site();
    await expect(guardedFetch(inner.url, { allow: [] })).rejects.toThrow(
      '127.0.0.1 is a loopback address. If you mean it, add --allow 127.0.0.1',
    );
    await expect(
      guardedFetch(`http://a.test:${inner.port}/`, { allow: [], resolve: answers('127.0.0.1') }),
    ).rejects.toThrow('--allow a.test');
    const mixed = { allow: ['127.0.0.1'], resolve: answers('127.0.0.1', '127.0.0.2') };
    await expect(guardedFetch(`http://a.test:${inner.port}/`, mixed)).rejects.toThrow('127.0.0.2');
    expect(inner.connections).toBe(0);
  });

  test('checks each redirect', async () => {
    const inner = await site();
    for (const location of [
      inner.url,
      `http://0x7f.1:${inner.port}/`,
      `http://[::ffff:127.0.0.1]:${inner.port}/`,
      'file:///etc/passwd',
    ]) {
      const outer = await site(redirect(location));
      await expect(guardedFetch(outer.url, { allow: [outer.host] })).rejects.toMatchObject({
        code: 'not_allowed',
      });
    }
    expect(inner.connections).toBe(0);
  });

  test('connects to the answer that it checked, and checks a changed answer', async () => {
    const outer = await site(redirect('/again'));
    const queue = ['127.0.0.1', '127.0.0.2'];
    const guard = { allow: ['127.0.0.1'], resolve: () => answers(queue.shift())() };
    await expect(guardedFetch(`http://rebind.test:${outer.port}/`, guard)).rejects.toThrow(
      'rebind.test is at 127.0.0.2',
    );
    expect([outer.connections, queue]).toEqual([1, []]);
  });

  const endless = (_request, response) => {
    const pour = () => response.write(Buffer.alloc(65_536));
    response.on('drain', pour);
    pour();
  };
  const bomb = (_request, response) =>
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(50_000_000)));

  test.each([
    ['an endless body', endless, {}, '5 MB'],
    ['a compressed body', bomb, {}, '5 MB'],
    ['a body that never ends', (_request, response) => response.write('a'), { deadlineMs: 300 }, 'timed out'],
    ['a loop of redirects', redirect('/'), {}, 'more than 5'],
  ])('holds its limits against %s', async (_what, answer, options, cause) => {
    const { url, host } = await site(answer);
    await expect(guardedFetch(url, { allow: [host], ...options })).rejects.toThrow(cause);
  });
});

describe('oncely fetch', () => {
  const home = testHome();

  test('gives a readable page after passing faults, and uses no proxy', async () => {
    const proxy = await site();
    const faults = [
      (request) => request.destroy(),
      (_request, response) => response.writeHead(503).end(),
      redirect('/final'),
    ];
    const page = html(
      '<title>Café</title><nav>Menu</nav><h1>Café</h1><script>x()</script><p>See <a href="/next">more</a>.</p>',
    );
    const { url, host } = await site((request, response) => (faults.shift() ?? page)(request, response));
    const { value, status } = await home.json(['fetch', url, '--allow', host], {
      env: { HTTP_PROXY: proxy.url },
    });
    expect([status, proxy.connections]).toEqual([0, 0]);
    expect(value).toMatchObject({
      status: 200,
      finalUrl: `${url}final`,
      content: `# Café\n\nSee [more](${url}next).`,
      notes: [expect.stringContaining('HTTP_PROXY')],
    });
  });

  test('a refusal is final, workflow input cannot lift it, and the settings can', async () => {
    const inner = await site();
    const { value, status } = await home.json(['fetch', inner.url]);
    expect([status, value.state, value.error.code]).toEqual([2, 'failed', 'not_allowed']);
    const args = [{ url: inner.url, allow: ['127.0.0.1'] }];
    const { workflow, taskQueue } = await home.temporal();
    await expect(workflow.execute('webFetch', { taskQueue, workflowId: 'ui', args })).rejects.toThrow();
    expect(inner.connections).toBe(0);

    home.configure({ fetch: { allow: [inner.host] } });
    expect(await (await home.sdk()).retry(value.id)).toMatchObject({ state: 'done', content: 'hello' });
  });

  test('a page that is filed attaches no local file', async () => {
    const path = home.write('private.png', screenshot());
    const { url, host } = await site(
      html(`<h2>One</h2><p>A <img src="${path}"></p><h2>Two</h2><p>[Image: source: ${path}]</p>`),
    );
    const oncely = await home.sdk();
    await expect(oncely.file({ sources: [url], dryRun: true })).rejects.toMatchObject({
      code: 'not_allowed',
    });
    const { findings } = await oncely.file({ sources: [url], allow: [host], yes: true });
    expect(findings).toMatchObject(
      ['One', 'Two'].map((title) => ({ title, outcome: 'created', attachments: [] })),
    );
  });
});
