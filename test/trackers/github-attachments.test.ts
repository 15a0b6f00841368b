import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openTracker } from '../../src/trackers/open.ts';
import { startGitHub } from '../support/github-stand-in.ts';
import { attachment, draft, patientTracker, useHost, write } from '../support/trackers.ts';

const newRepository = useHost(startGitHub);
const AS_RELEASE = { site: { attachments: 'release' } };
const OWN_REF = expect.stringMatching(/^refs\/oncely\/attachments\/[^/]+$/);

/** Files an issue with a file of each name. Gives what the links lead to. */
async function attach({ tracker, store }, names, title = 'One') {
  const attachments = await Promise.all(names.map((name) => attachment(store, name, Buffer.from(name))));
  const { number, warnings } = await tracker.create(write(title), draft(title, { attachments }));
  expect(warnings).toEqual([]);
  const shown = (await tracker.get(number)).attachments;
  return Promise.all(shown.map(async ({ url }) => (await fetch(url)).text()));
}

test('a screenshot, a video and a log make no release, no tag and no branch', async () => {
  const { home, host, path } = await newRepository();
  const names = ['shot.PNG', 'clip.mov', 'build.log', 'index.lock'];
  expect(await attach(await home(), names)).toEqual(names);
  const { release, media, refs } = host.repositories.get(path);
  expect([release, media.length, [...refs.keys()]]).toEqual([undefined, 2, [OWN_REF, OWN_REF]]);
});

test('a token that may not upload pictures is refused once, and its pictures become commits', async () => {
  const { home, host, path, proxy } = await newRepository();
  const state = Object.assign(host.repositories.get(path), { refusesMedia: true });
  expect(await attach(await home(), ['a.png', 'b.png'])).toEqual(['a.png', 'b.png']);
  expect([state.release, [...state.refs.keys()]]).toEqual([undefined, [OWN_REF, OWN_REF]]);
  expect(proxy.writes().filter(({ path }) => path.includes('user-attachments'))).toHaveLength(1);
});

test('on Enterprise Server a picture becomes a commit', async () => {
  const { home, host, path } = await newRepository();
  const { store } = await home();
  const site = `${host.url}/api/v3`;
  const target = `github:${site}/${path}`;
  const sites = { [site]: { service: 'github', writeGapMs: 0 } };
  writeFileSync(store.home.config, JSON.stringify({ trackers: { sites } }));
  const tracker = patientTracker(() => openTracker(store, target, { [target]: host.tokens.owner }, {}));
  expect(await attach({ tracker, store }, ['a.png'])).toEqual(['a.png']);
  const { release, media, refs } = host.repositories.get(path);
  expect([release, media, [...refs.keys()]]).toEqual([undefined, [], [OWN_REF]]);
});

test.each([
  ['outsider', 'shot.png', {}],
  ['owner', 'build.log', { empty: true }],
])('where %s has no way to upload %s, it is reported and the issue is filed', async (login, name, more) => {
  const { home, host, path } = await newRepository();
  const state = Object.assign(host.repositories.get(path), more);
  const { tracker, store } = await home(login);
  const made = await tracker.create(
    write('a'),
    draft('One', { attachments: [await attachment(store, name)] }),
  );
  expect(made).toMatchObject({ number: 1, refused: [{ name }] });
  expect(state.release).toBeUndefined();
});

test('on request uploads go to one release that is never the latest, and a broken upload is replaced', async () => {
  const { home, host, path } = await newRepository();
  const state = Object.assign(host.repositories.get(path), { breakUploads: 1 });
  const owner = await home('owner', AS_RELEASE);
  for (const title of ['One', 'Two']) expect(await attach(owner, ['shot.png'], title)).toEqual(['shot.png']);
  expect(state).toMatchObject({
    release: { tag_name: 'attachments' },
    latest: false,
    assets: [{ state: 'uploaded' }],
    media: [],
  });
});

test('a release that exists takes other files, and an edit keeps its links and shows no file twice', async () => {
  const { home, host, path } = await newRepository();
  const state = host.repositories.get(path);
  await attach(await home('owner', AS_RELEASE), ['shot.png']);
  const { tracker, store } = await home('teammate');
  await tracker.refresh(0);
  const attachments = await Promise.all(
    ['shot.png', 'build.log'].map((name) => attachment(store, name, Buffer.from(name))),
  );
  await tracker.edit(write('b'), 1, draft('Edited', { attachments }));
  expect((await tracker.get(1)).attachments.map(({ url }) => url)).toEqual(
    state.assets.map(({ browser_download_url }) => browser_download_url),
  );
  expect([state.assets.length, state.media, state.refs.size]).toEqual([2, [], 0]);
});

test('a lost reply at any step leaves one commit, which a teammate uses too', { tags: 'crash' }, async () => {
  const { home, host, path, proxy } = await newRepository();
  for (const step of ['blobs', 'trees', 'commits', 'refs'])
    proxy.failNext(new RegExp(`POST .*${step}`), 'drop');
  expect(await attach(await home(), ['build.log'])).toEqual(['build.log']);
  proxy.requests.length = 0;
  expect(await attach(await home('teammate'), ['build.log'], 'Two')).toEqual(['build.log']);
  const { objects, refs } = host.repositories.get(path);
  expect([objects.size, refs.size, proxy.writes().length]).toEqual([3, 1, 1]);
});

test('an upload address on another host gets no token', async () => {
  const { home, proxy } = await newRepository();
  const { tracker, store } = await home('owner', AS_RELEASE);
  const body = {
    id: 1,
    assets: [],
    upload_url: `${proxy.url.replace('127.0.0.1', 'localhost')}/assets{?name}`,
  };
  proxy.fault = ({ path }) => (path.includes('/releases/tags/') ? { status: 200, body } : undefined);
  const wanted = draft('One', { attachments: [await attachment(store, 'shot.png')] });
  await expect(tracker.create(write('a'), wanted)).rejects.toMatchObject({ code: 'not_allowed' });
  expect(proxy.writes()).toEqual([]);
});
