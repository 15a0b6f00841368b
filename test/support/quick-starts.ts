/**
 * The tests start hundreds of processes that live for seconds, and CPU time is what they wait for. These runtime
 * settings take a tenth to a quarter off each start. Benchmarks and the crash campaign go without them.
 */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { shellWord } from '../../src/contracts/text.ts';

export default function setup() {
  const folder = mkdtempSync(join(tmpdir(), 'oncely-settings-'));

  // Otherwise V8 optimises code that runs only while modules load. Later versions have no such flag, and
  // NODE_OPTIONS does not take it itself.
  if (process.versions.node.startsWith('20.')) {
    const flags = join(folder, 'flags.cjs');
    writeFileSync(flags, "require('node:v8').setFlagsFromString('--interrupt-budget=1500000');");
    process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ''} --require "${flags}"`;
  }

  // For Gitea and Temporal. The keeper passes the server no such variable, so a script does.
  Object.assign(process.env, { GOGC: '400', GOMAXPROCS: '1' });
  const { GOGC, GOMAXPROCS, ONCELY_TEMPORAL_BIN: program } = process.env;
  process.env.ONCELY_TEMPORAL_BIN = join(folder, 'temporal');
  writeFileSync(
    process.env.ONCELY_TEMPORAL_BIN,
    `#!/bin/sh\nGOGC=${GOGC} GOMAXPROCS=${GOMAXPROCS} exec ${shellWord(program)} "$@"\n`,
    { mode: 0o755 },
  );
  return () => rmSync(folder, { recursive: true });
}
