import { readFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { openTracker } from '../../src/trackers/open.ts';
import { findGitea } from '../support/gitea.ts';
import { startGitHub } from '../support/github-stand-in.ts';
import { PNG } from '../support/notes.ts';
import { freshStore } from '../support/store.ts';
import {
  attachment,
  draft,
  fingerprint,
  patientTracker,
  sharedGitea,
  useHost,
  write,
} from '../support/trackers.ts';

const gitea = await findGitea();

describe('local', () =>
  contract(async () => {
    const store = await freshStore();
    return { store, tracker: patientTracker(() => openTracker(store, 'local', {})) };
  }));
describe.skipIf(!gitea)('Gitea', () => hosted(useHost(sharedGitea)));
describe('the GitHub stand-in', () => hosted(useHost(startGitHub)));

function hosted(newRepository) {
  contract(async () => (await newRepository()).home());
}

async function download(url) {
  return url.startsWith('file:')
    ? readFile(new URL(url))
    : Buffer.from(await (await fetch(url)).arrayBuffer());
}

function contract(fresh) {
  test('creates an issue with its labels, assignees and milestone, once for one key', async () => {
    const { tracker } = await fresh();
    expect(await tracker.check()).toEqual([]);
    const wanted = draft('Crash', {
      labels: ['bug', 'P1, soon'],
      assignees: ['teammate'],
      milestone: 'Spring',
    });
    const made = await tracker.create(write('a'), wanted);
    expect(made).toMatchObject({ number: 1, author: 'run-1', warnings: [], refused: [] });
    expect(await tracker.create(write('a', 'run-2'), wanted)).toEqual(made);

    const [issue, ...others] = await tracker.list({});
    expect(others).toEqual([]);
    expect(issue).toMatchObject({
      title: 'Crash',
      url: made.url,
      assignees: ['teammate'],
      milestone: 'Spring',
    });
    expect(issue.body).toBe('About Crash.\n\n---\n<sub>oncely run 1</sub>');
    expect(issue.labels.toSorted()).toEqual(['P1, soon', 'bug']);
    expect(await tracker.texts()).toMatchObject([
      { number: 1, title: 'Crash', state: 'open', body: issue.body },
    ]);
  });

  test('comments once, and finds the comment by its fingerprint', async () => {
    const { tracker } = await fresh();
    await tracker.create(write('a'), draft('Crash'));
    const made = await tracker.comment(write('b'), 1, draft('more'));
    expect(await tracker.comment(write('b'), 1, draft('more'))).toEqual(made);
    expect((await tracker.get(1)).comments).toEqual([
      { body: expect.stringContaining('About more.'), url: made.commentUrl },
    ]);
    const found = await tracker.locate([fingerprint('Crash'), fingerprint('more'), fingerprint('absent')]);
    expect(found.size).toBe(2);
    expect(Object.fromEntries(found)).toMatchObject({
      [fingerprint('Crash')]: { number: 1, state: 'open', url: made.url },
      [fingerprint('more')]: { number: 1, state: 'open', url: made.url, commentUrl: made.commentUrl },
    });
  });

  test('attaches files byte for byte, also under names that a tracker would rename alike', async () => {
    const { tracker, store } = await fresh();
    const names = ['снимок.png', '截图.png', 'a [b] @c.png'];
    const files = await Promise.all(names.map((name) => attachment(store, name)));
    await tracker.create(write('a'), draft('Crash', { attachments: files.slice(0, 2) }));
    await tracker.comment(write('b'), 1, draft('more', { attachments: files.slice(2) }));

    const [{ attachments }] = await tracker.list({});
    expect(attachments.map(({ name }) => name)).toEqual(names);
    for (const { name, url } of attachments)
      expect(await download(url)).toEqual(Buffer.concat([PNG, Buffer.from(name)]));
    expect((await tracker.locate(files.map((file) => file.fingerprint))).size).toBe(3);
  });

  test('an edit replaces title and text, and keeps earlier fingerprints, labels and attachments', async () => {
    const { tracker, store } = await fresh();
    const file = await attachment(store, 'shot.png');
    await tracker.create(
      write('a'),
      draft('Old', { labels: ['bug'], assignees: ['owner'], attachments: [file] }),
    );
    const edit = draft('New', { labels: ['ui'], assignees: ['teammate'], milestone: 'Spring' });
    expect(await tracker.edit(write('b'), 1, edit)).toMatchObject({ number: 1, warnings: [] });

    const issue = await tracker.get(1);
    expect(issue).toMatchObject({ title: 'New', labels: ['bug', 'ui'], milestone: 'Spring', comments: [] });
    expect(issue.assignees.toSorted()).toEqual(['owner', 'teammate']);
    expect(issue.attachments).toMatchObject([{ name: 'shot.png' }]);
    expect(issue.body).toMatch(/^About New\./);
    expect(issue.body).not.toContain('About Old');
    expect((await tracker.locate([fingerprint('Old'), fingerprint('New'), file.fingerprint])).size).toBe(3);
  });

  test('a status changes its block and nothing else, and an old one is not applied again', async () => {
    const { tracker } = await fresh();
    await tracker.create(
      write('a'),
      draft('Crash', { text: 'Intro\n\n## Current Status\n\nNew\n\n## Steps\n\n1. Go' }),
    );
    await tracker.setStatus(write('b'), 1, draft('first'));
    await tracker.setStatus(write('c'), 1, draft('second'));
    await tracker.setStatus(write('b'), 1, draft('first'));

    const { title, body } = await tracker.get(1);
    expect(title).toBe('Crash');
    expect(body.replace(/<!-- oncely:status.*\/oncely:status -->/s, 'BLOCK')).toBe(
      'Intro\n\nBLOCK\n\n## Steps\n\n1. Go\n\n---\n<sub>oncely run 1</sub>',
    );
    expect(body.match(/About \w+/g)).toEqual(['About second']);
    expect(
      (await tracker.locate([fingerprint('Crash'), fingerprint('first'), fingerprint('second')])).size,
    ).toBe(3);
  });

  test('closes an issue, and lists by state and label', async () => {
    const { tracker } = await fresh();
    await tracker.create(write('a'), draft('One', { labels: ['Bug'] }));
    await tracker.create(write('b'), draft('Two'));
    await tracker.close(write('c'), 1);
    const numbers = async (query) => (await tracker.list(query)).map(({ number }) => number);
    expect(await numbers({})).toEqual([1, 2]);
    expect(await numbers({ state: 'open' })).toEqual([2]);
    expect(await numbers({ state: 'closed', label: 'bug' })).toEqual([1]);
    expect((await tracker.locate([fingerprint('One')])).get(fingerprint('One')).state).toBe('closed');
  });

  test('a fingerprint on two issues is found on the open one, and makes no twins of them', async () => {
    const { tracker } = await fresh();
    await tracker.create(write('a'), draft('Same'));
    await tracker.close(write('b'), 1);
    await tracker.create(write('c'), draft('Same'));
    expect(await tracker.closeTwins()).toEqual([]);
    expect((await tracker.locate([fingerprint('Same')])).get(fingerprint('Same'))).toMatchObject({
      number: 2,
      state: 'open',
    });
  });

  test('links a parent and a blocker, once', async () => {
    const { tracker } = await fresh();
    for (const title of ['Epic', 'First', 'Second']) await tracker.create(write(title), draft(title));
    for (const _ of [1, 2]) {
      expect(await tracker.link(write('p'), 3, 'parent', 1)).toMatchObject({ number: 3, warnings: [] });
      expect(await tracker.link(write('b'), 3, 'blockedBy', 2)).toMatchObject({ number: 3, warnings: [] });
    }
    const issue = await tracker.get(3);
    expect(issue).toMatchObject({ parent: 1, blockedBy: [2] });
    expect(issue.comments.length).toBeLessThan(2);
  });

  test('says that an issue does not exist', async () => {
    const { tracker } = await fresh();
    for (const method of ['comment', 'edit', 'setStatus', 'close']) {
      await expect(tracker[method](write(method), 7, draft('x'))).rejects.toMatchObject({
        code: 'not_found',
      });
    }
    await expect(tracker.get(7)).rejects.toMatchObject({ code: 'not_found' });
  });
}
