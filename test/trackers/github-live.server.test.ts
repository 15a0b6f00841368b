/** Opt in with ONCELY_LIVE_GITHUB=OWNER/REPO and a token. It leaves closed issues, a label, a milestone and a ref there. */
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { openTracker } from '../../src/trackers/open.ts';
import { resolveTarget, secretsFor } from '../../src/trackers/targets/target.ts';
import { freshStore } from '../support/store.ts';
import { attachment, draft, fingerprint, patientTracker, write } from '../support/trackers.ts';

const repository = process.env.ONCELY_LIVE_GITHUB;

async function liveHome() {
  const store = await freshStore();
  const context = { home: store.home, cwd: store.home.root, env: process.env };
  const { target } = await resolveTarget(`github:${repository}`, context);
  const secrets = await secretsFor(target, context);
  return { store, tracker: patientTracker(() => openTracker(store, target, secrets)) };
}

test.skipIf(!repository)(
  'every action works on a real repository, and a second home finds its fingerprints',
  async () => {
    const run = randomUUID();
    const named = (name) => `oncely live test: ${name} ${run}`;
    const { tracker, store } = await liveHome();
    expect(await tracker.check()).toEqual([]);
    await tracker.refresh(0);

    const fields = {
      labels: ['oncely-test'],
      milestone: 'oncely-test',
      attachments: [await attachment(store, `снимок ${run}.png`), await attachment(store, `${run}.log`)],
    };
    const parent = await tracker.create(write(named('parent')), draft(named('parent')));
    const { number, warnings } = await tracker.create(write(named('child')), draft(named('child'), fields));
    await tracker.comment(write(named('comment')), number, draft(named('comment')));
    await tracker.edit(write(named('edit')), number, draft(named('edit')));
    await tracker.setStatus(write(named('status')), number, draft(named('status')));
    await tracker.link(write(named('link')), number, 'parent', parent.number);
    await tracker.link(write(named('block')), parent.number, 'blockedBy', number);
    for (const issue of [number, parent.number]) await tracker.close(write(named(issue)), issue);

    expect(warnings).toEqual([]);
    expect(await tracker.get(parent.number)).toMatchObject({ blockedBy: [number], comments: [] });
    expect(await tracker.get(number)).toMatchObject({
      title: named('edit'),
      state: 'closed',
      labels: ['oncely-test'],
      milestone: 'oncely-test',
      attachments: [{ name: `снимок ${run}.png` }, { name: `${run}.log` }],
      comments: [{}],
      parent: parent.number,
    });

    const other = (await liveHome()).tracker;
    const fingerprints = ['parent', 'child', 'comment', 'edit', 'status'].map((name) =>
      fingerprint(named(name)),
    );
    const found = () => other.refresh(0).then(async () => (await other.locate(fingerprints)).size);
    await expect.poll(found, { interval: 3000 }).toBe(5);
  },
);
