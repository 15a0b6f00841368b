import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cleanUps } from './clean-ups.ts';

/** A folder that goes away after the test file, once whatever uses it has been stopped. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'oncely-test-')));
  cleanUps.unshift(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
