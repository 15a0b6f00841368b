import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { expect, onTestFinished, test } from 'vitest';
import { obtainProgram, PINNED_VERSION, readProgramVersion } from '../../src/engine/program.ts';
import { useForwardProxy } from '../support/forward-proxy.ts';
import { serve } from '../support/loopback-server.ts';
import { scratch } from '../support/scratch.ts';

function script(name, body, folder = scratch()) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return folder;
}

/** Serves a release as Temporal publishes one. */
async function release() {
  const folder = script('temporal', 'echo downloaded');
  create({ gzip: true, sync: true, cwd: folder, file: join(folder, 'archive') }, ['temporal']);
  const archive = readFileSync(join(folder, 'archive'));
  const name = `temporal_cli_${PINNED_VERSION}_${process.platform}_${process.arch.replace('x64', 'amd64')}.tar.gz`;
  const checksum = createHash('sha256').update(archive).digest('hex');
  const files = {
    [`/${name}`]: archive,
    '/checksums.txt': `${checksum}  ${name}\n`,
  };
  const requests = [];
  const { url, stop } = await serve((request, _body, response) => {
    requests.push(request.url);
    response.end(files[request.url]);
  });
  onTestFinished(stop);
  return { url, requests, checksum };
}

const obtain = async (places) =>
  readProgramVersion(await obtainProgram(() => {}, { cache: scratch(), env: {}, ...places }));

test('the variable comes before PATH, and PATH before any download', async () => {
  const { url, requests } = await release();
  const PATH = script('temporal', 'echo on PATH');
  const ONCELY_TEMPORAL_BIN = join(script('named', 'echo named'), 'named');
  expect(await obtain({ release: url, env: { PATH, ONCELY_TEMPORAL_BIN } })).toBe('named');
  expect(await obtain({ release: url, env: { PATH } })).toBe('on PATH');
  await expect(obtain({ release: url, env: { PATH, ONCELY_TEMPORAL_BIN: '/absent' } })).rejects.toThrow(
    'ONCELY_TEMPORAL_BIN',
  );
  expect(requests).toEqual([]);
});

test("the download goes through the user's proxy", async () => {
  const proxy = await useForwardProxy();
  const { url, checksum } = await release();
  expect(await obtain({ release: proxy.notLoopback(url), checksum })).toBe('downloaded');
  expect(proxy.requests).toHaveLength(1);
});

test('homes that ask at once share one download', async () => {
  const { url, requests, checksum } = await release();
  const cache = scratch();
  expect(await Promise.all([1, 2, 3].map(() => obtain({ release: url, cache, checksum })))).toEqual(
    Array(3).fill('downloaded'),
  );
  expect(requests).toHaveLength(1);
});

test('a download that only its own server vouches for gives way to conda-forge, pinned', async () => {
  const PATH = script(
    'mamba',
    `/bin/mkdir -p "$5/bin"; printf '#!/bin/sh\\necho %s\\n' "$8 $9" > "$5/bin/temporal"; /bin/chmod +x "$5/bin/temporal"`,
  );
  expect(await obtain({ release: (await release()).url, env: { PATH } })).toBe(
    `conda-forge temporalio-cli=${PINNED_VERSION}`,
  );
});

test('when every source fails, the error says why and how to install it', async () => {
  const cache = scratch();
  await expect(obtain({ release: (await release()).url, cache })).rejects.toThrow(
    /checksum.*micromamba.*brew install temporal/s,
  );
  expect(existsSync(join(cache, `temporal-${PINNED_VERSION}`, 'temporal'))).toBe(false);
});
