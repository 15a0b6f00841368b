import { basename, delimiter, dirname } from 'node:path';
import { obtainProgram } from '../../src/engine/program.ts';
import { findProgram } from '../../src/processes/find-program.ts';
import { condaProgram } from './conda-program.ts';

export default async function setup() {
  // Tests must reach only servers that they start, whatever this shell is set up for.
  for (const name of Object.keys(process.env)) {
    const live = process.env.ONCELY_LIVE_GITHUB && /^(GH|GITHUB)_/.test(name);
    const kept = live || /^ONCELY_(TEST|LIVE|TEMPORAL)_/.test(name);
    if (/^(TEMPORAL_|ONCELY_|GH_|GITEA_|GITHUB_(TOKEN|API_URL))/.test(name) && !kept)
      delete process.env[name];
  }
  process.env.TEMPORAL_CONFIG_FILE = '/nonexistent/temporal.toml';
  process.env.ONCELY_TEMPORAL_BIN = await obtainProgram(console.log);
  if (process.platform !== 'linux') return;
  for (const program of [await condaProgram('bwrap', 'bubblewrap'), await condaProgram('socat')])
    if (program && !findProgram(basename(program))) process.env.PATH += delimiter + dirname(program);
}
