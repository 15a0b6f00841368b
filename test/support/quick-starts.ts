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

  process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ''} --require "${join(import.meta.dirname, 'preload.cjs')}"`;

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
