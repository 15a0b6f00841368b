import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { homeAt } from '../src/home/home.ts';
import { addExecution } from '../src/store/executions.ts';
import { saveStatus } from '../src/store/statuses.ts';
import { openStore } from '../src/store/store.ts';
import { testHome } from '../test/support/home.ts';
import { openBrowser } from '../test/web-ui/browser.ts';
import { percentile, race, report, residentMB, timed } from './support/measure.ts';

const [empty, full] = [testHome(), testHome()];
const emptyUrl = (await empty.json(['open'])).value.url;
const oncely = await full.sdk();
const { url } = await oncely.open();
const { page, close } = await openBrowser(url, new Set([Number(new URL(emptyUrl).port)]));
afterAll(close);

/** From a blank tab until `text` shows. */
const load = (address, text) => async () => {
  await page.goto(address);
  await page.getByText(text).first().waitFor();
};

test('a large review and a long list, against an empty page', async () => {
  // Running 10,000 workflows would take a quarter of an hour, and the list reads only the store.
  const store = await openStore(homeAt(full.root), '');
  onTestFinished(() => store.close());
  await store.atomically(async () => {
    for (let number = 0; number < 10_000; number++) {
      const id = `reminder-${number}`;
      await addExecution(store, {
        id,
        kind: 'reminder',
        summary: id,
        requestDigest: id,
        input: {},
        request: {},
      });
      await saveStatus(store, id, { state: 'done', progress: 'delivered' });
    }
  });
  const text = Array.from(
    { length: 2000 },
    (_, index) => `## Bug: form ${index + 1} loses its input\n\nIt is empty after step ${index + 1}.`,
  ).join('\n\n');
  const { id, findings } = await oncely.file({ text });
  expect(findings).toHaveLength(2000);
  expect((await oncely.overview()).ended.count).toBe(10_000);

  const { nothing, ...times } = await race(
    5,
    {
      nothing: load(emptyUrl, 'Nothing needs you.'),
      'a list of 10,000 executions': load(url, 'reminder-9999'),
      'a review of 2,000 findings': load((await oncely.open({ id })).url, '1 to 40 of 2,000'),
    },
    () => page.goto('about:blank'),
  );
  report('an empty page', nothing / 1000, 's');
  for (const [what, time] of Object.entries(times))
    report(what, time / 1000, 's', { atMost: Number((nothing / 500 + 1).toFixed(2)) });

  const skips = [];
  for (let number = 1; number <= 5; number++) {
    const card = page.getByRole('article', { name: `Finding ${number}`, exact: true });
    skips.push(await timed(() => page.keyboard.press('s').then(() => card.getByText('Keep').waitFor())));
    await page.keyboard.press('j');
  }
  report(
    'from a key in that review until its answer is stored and shown',
    percentile(skips, 0.5) / 1000,
    's',
  );
  const { pid } = JSON.parse(readFileSync(join(full.root, 'engine/page.json'), 'utf8')).process;
  report("the page's process", residentMB(pid), 'MB');
});

test('a change that was made elsewhere', async () => {
  await load(url, 'reminder-9999')();
  const waits = [];
  for (let number = 0; number < 20; number++) {
    const { id } = await oncely.remind({ text: `change ${number}.`, in: '1w' });
    waits.push(await timed(() => page.getByText(`change ${number}.`).waitFor()));
    await oncely.cancel(id);
  }
  report('until a change shows, the worst of 20', Math.max(...waits) / 1000, 's', { atMost: 1 });
});
