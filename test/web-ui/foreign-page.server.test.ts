/** What a page from elsewhere gets from this test's own engine, in a real browser. */
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { homeWithEngine } from '../support/home.ts';
import { serve } from '../support/loopback-server.ts';
import { CHROMIUM, openBrowser, REBOUND } from './browser.ts';

const WORKFLOWS = '/api/v1/namespaces/default/workflows';
const home = homeWithEngine({ ONCELY_UI_IDLE_MS: '15000' });

/** The TCP ports on which one of the engine's processes listens. */
function portsOf(role) {
  const fds = `/proc/${home.processes()[role].pid}/fd`;
  const sockets = readdirSync(fds).map((fd) => {
    try {
      return readlinkSync(join(fds, fd));
    } catch {
      return 'closed meanwhile';
    }
  });
  return readFileSync('/proc/net/tcp', 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter((row) => row[3] === '0A' && sockets.includes(`socket:[${row[9]}]`))
    .map((row) => Number.parseInt(row[1].split(':')[1], 16));
}

describe.skipIf(!CHROMIUM || process.platform !== 'linux')('a page on another origin, in chromium', () => {
  const reachable = new Set();
  let [site, browser, ui, client] = [];
  beforeAll(async () => {
    ui = (await home.json(['up'])).value.engine.ui;
    await home.json(['file', '--text', 'A private title', '--id', 'private-run']);
    client = await home.temporal();
    site = await serve((_request, _body, response) =>
      response.setHeader('content-type', 'text/html').end('Hello'),
    );
    browser = await openBrowser(site.url, reachable);
  });
  afterAll(() => Promise.all([browser?.close(), site?.stop()]));

  function enginePorts() {
    const ports = [...portsOf('server'), ...portsOf('keeper'), ...portsOf('worker')];
    reachable.clear();
    for (const port of ports) reachable.add(port);
    return ports;
  }

  async function expectNothingChanged() {
    const ports = enginePorts();
    await browser.page.goto(site.url);
    await browser.page.evaluate(
      async ({ origins, path }) => {
        const post = (url, body) =>
          fetch(url, { method: 'POST', mode: 'no-cors', body: JSON.stringify(body) }).catch(() => {});
        for (const origin of origins) {
          await post(`${origin}${path}/from-a-page`, {
            workflowType: { name: 'reminder' },
            taskQueue: { name: 'oncely' },
            input: [{ text: 'From a page', in: '0s' }],
          });
          await post(`${origin}${path}/private-run/update/approve`, {
            request: { meta: { updateId: origin } },
            waitPolicy: { lifecycleStage: 'UPDATE_WORKFLOW_EXECUTION_LIFECYCLE_STAGE_COMPLETED' },
          });
        }
      },
      { origins: ports.map((port) => `http://127.0.0.1:${port}`), path: WORKFLOWS },
    );
    await expect(client.workflow.getHandle('from-a-page').describe()).rejects.toThrow('not found');
    expect((await home.json(['show', 'private-run'])).value.state).toBe('waiting');
  }

  /** A page whose name now points at loopback may read whatever a visit under that name shows. */
  async function expectNothingRead() {
    const answered = [];
    for (const port of enginePorts()) {
      for (const path of [`${WORKFLOWS}/private-run`, '/metrics']) {
        const response = await browser.page.goto(`http://${REBOUND}:${port}${path}`).catch(() => undefined);
        if (response?.ok()) answered.push(`${port}${path}`);
        // Chromium shows its page for an error a moment later, which would interrupt the next visit.
        if (!response) await browser.page.waitForURL(/^chrome-error:/);
        await browser.page.goto(site.url);
      }
    }
    expect(answered).toEqual([]);
  }

  test('changes nothing', expectNothingChanged);

  test('reads nothing under a name that points at loopback', expectNothingRead);

  test('cannot open the Web UI, by a link or in a frame', async () => {
    const { page } = browser;
    const { server } = home.processes();
    for (const html of [
      `<iframe src="${ui}/"></iframe>`,
      `<meta http-equiv="refresh" content="0; url=${ui}/">`,
    ]) {
      await page.goto(site.url);
      const [response] = await Promise.all([
        page.waitForResponse(`${ui}/`),
        page.evaluate((html) => document.body.insertAdjacentHTML('beforeend', html), html),
      ]);
      expect(response.status()).toBe(403);
    }
    expect(home.processes().server).toEqual(server);
  });

  test('gets no more while the Web UI is in use, which closes again when it is not', {
    tags: 'crash',
  }, async () => {
    const closed = portsOf('server').length;
    const use = () => fetch(`${ui}${WORKFLOWS}/private-run`);
    expect((await use()).status).toBe(200);
    const using = setInterval(() => use().then((reply) => reply.text()), 1000);
    try {
      expect(portsOf('server')).toHaveLength(closed + 1);
      await expectNothingChanged();
      await expectNothingRead();
      // The next keeper takes over both the guard and the closing.
      clearInterval(using);
      await home.kill('keeper');
      await home.json(['up']);
      expect((await use()).status).toBe(200);
    } finally {
      clearInterval(using);
    }
    const open = home.processes().server;
    await expect.poll(() => home.processes().ready.server ?? open.pid).not.toBe(open.pid);
    await expect.poll(() => portsOf('server').length).toBe(closed);
  });

  test('a server from before the guards is replaced, not adopted', { tags: 'crash' }, async () => {
    await home.kill('keeper', 'worker');
    const state = home.processes();
    delete state.orders.server.httpHost;
    delete state.orders.server.keyId;
    writeFileSync(join(home.root, 'engine/state.json'), JSON.stringify(state));
    expect((await home.json(['up'])).value.engine.pid).not.toBe(state.server.pid);
  });
});
