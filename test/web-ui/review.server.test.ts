import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { fetchSingleUseUrl } from '../../src/engine/web-ui-key.ts';
import { homeWithEngine, ROOT } from '../support/home.ts';
import { CHROMIUM, openBrowser } from './browser.ts';

const WORKFLOWS = '/namespaces/default/workflows';
const home = homeWithEngine();

if (!CHROMIUM) console.warn('The Web UI is not tested, because no chromium is on PATH.');

describe.skipIf(!CHROMIUM)('in the Web UI, with chromium', () => {
  let oncely;
  let browser;
  beforeAll(async () => {
    oncely = await home.sdk();
    const { ui } = (await oncely.up()).engine;
    browser = await openBrowser(ui);
    await browser.page.goto(await fetchSingleUseUrl(ui));
    await browser.page.waitForURL(`**${WORKFLOWS}`);
  });
  afterAll(() => browser?.close());

  test('a person finds a waiting run, reads it and approves it', async () => {
    const { page } = browser;
    await oncely.file({ id: 'review-42', sources: [join(ROOT, 'examples/notes.md')] });
    // The list does not refresh itself, and the server's index lags a little.
    const client = await home.temporal();
    await expect.poll(async () => (await client.workflow.count('OncelyState="waiting"')).count).toBe(1);

    await page.goto(`${WORKFLOWS}?query=${encodeURIComponent('OncelyState="waiting"')}`);
    await page.getByRole('link', { name: 'review-42' }).click();
    await page.getByRole('tab', { name: 'User Metadata' }).click();
    await page.frameLocator('iframe').first().getByText('notes.md').waitFor();
    const details = page.frameLocator('iframe').last();
    await details.getByText('Waiting for you: 3 findings to review').waitFor();
    expect(await details.locator('body').innerText()).toMatch(
      /More Actions.*Send an Update.*approve.*Paying twice/s,
    );

    await page.getByRole('button', { name: 'More Actions' }).click();
    // This is how docs/web-ui.png is made.
    const path = process.env.ONCELY_TEST_SCREENSHOT;
    if (path) await page.screenshot({ path, animations: 'disabled' });
    await page.getByRole('menuitem', { name: 'Send an Update' }).click();
    await page.getByRole('button', { name: 'Select an Update' }).click();
    await page.getByRole('option', { name: 'approve' }).click();
    await page.getByRole('button', { name: 'Submit' }).click();

    await expect.poll(async () => (await oncely.show('review-42')).state).toBe('done');
    expect(await oncely.issues()).toHaveLength((await oncely.show('review-42')).findings.length);
  });

  test('a ticket works once, and the open Web UI gives no data without the key', async () => {
    const url = await fetchSingleUseUrl((await oncely.status()).engine.ui);
    const statuses = [];
    for (const address of [`${url}/api/v1/namespaces`, url, url, new URL('/api/v1/namespaces', url)])
      statuses.push((await fetch(address)).status);
    expect(statuses).toEqual([403, 200, 403, 403]);
  });

  test('a person starts a reminder', async () => {
    const { page } = browser;
    await page.goto(`${WORKFLOWS}/start-workflow`);
    await page.getByRole('textbox', { name: 'Workflow ID' }).fill('from-the-page');
    await page.getByRole('textbox', { name: 'Task Queue' }).fill('oncely');
    await page.getByRole('textbox', { name: 'Workflow Type' }).fill('reminder');
    await page.locator('.cm-content').fill('{"text": "Check the deploy", "in": "0s", "to": ["inbox"]}');
    // The form takes the editor's text when the focus leaves it.
    await page.getByRole('textbox', { name: 'Workflow ID' }).click();
    await page.getByRole('button', { name: 'Start Workflow' }).click();

    await expect.poll(() => oncely.inbox()).toMatchObject([{ text: 'Check the deploy' }]);
  });
});
