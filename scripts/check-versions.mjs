// Checks that the built CLI treats each NAME.next.EXT in FOLDER as the next version of NAME.EXT should be treated.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';

const SYNC = ['--sync', 'set', '--yes'];
/** For each pair: its flags, the second run's exit status, and then each issue's state with its number of comments. */
const EXPECTED = {
  'go-build': [SYNC, 0, ['open 0', 'open 0']],
  'skipped-suite': [SYNC, 0, ['open 0', 'open 0']],
  flaky: [SYNC, 0, ['open 0']],
  'error-body': [SYNC, 3, ['open 0', 'open 0']],
  'image-scan': [SYNC, 0, ['open 0', 'closed 1']],
  review: [SYNC, 0, ['open 0', 'open 0']],
  'same-ids': [['--if-sure'], 0, ['open 0', 'open 0', 'open 0', 'open 0']],
  'one-word': [['--if-sure'], 3, ['open 0', 'open 0']],
};

const cli = fileURLToPath(new URL('../dist/bin/oncely.cjs', import.meta.url));
const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node scripts/check-versions.mjs FOLDER');
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), 'oncely-versions-'));
// The runs use only the temporary home's own server and store, whatever this shell is set up for.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(?:TEMPORAL_|ONCELY_(?!TEMPORAL_BIN))/.test(name)),
  ),
  ONCELY_HOME: join(scratch, 'home'),
  TEMPORAL_CONFIG_FILE: join(scratch, 'none.toml'),
};
const oncely = (...args) =>
  spawnSync(process.execPath, [cli, ...args], { cwd: scratch, env, encoding: 'utf8' });

function fileInTurn(name, suffix, flags) {
  const to = ['--to', `local:${name}`];
  const [, status] = [`${name}.${suffix}`, `${name}.next.${suffix}`].map((version) => {
    copyFileSync(resolve(folder, version), join(scratch, `report.${suffix}`));
    return oncely('file', `report.${suffix}`, ...to, ...flags).status;
  });
  const issues = JSON.parse(oncely('issues', ...to, '--state', 'all', '--json').stdout);
  return [status, issues.map(({ state, comments }) => `${state} ${comments.length}`)];
}

try {
  for (const [name, [flags, ...expected]] of Object.entries(EXPECTED)) {
    const next = readdirSync(folder).find((file) => file.startsWith(`${name}.next.`));
    const found = next ? fileInTurn(name, next.split('.').at(-1), flags) : 'no such pair';
    const passes = isDeepStrictEqual(found, expected);
    console.log(
      passes ? `ok    ${name}` : `FAIL  ${name}: ${JSON.stringify(found)}, not ${JSON.stringify(expected)}`,
    );
    if (!passes) process.exitCode = 1;
  }
} finally {
  oncely('down');
  rmSync(scratch, { recursive: true, force: true });
}
