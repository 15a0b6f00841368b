/**
 * Shares the result of the check on a base commit among the works on this machine, so that it is asked for only once.
 * Each result is a small file in oncely's home.
 */
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../../contracts/digest.ts';
import { createFile, readRecord, replaceFile } from '../../home/durable-file.ts';
import type { Home } from '../../home/home.ts';
import type { StoredWork } from '../record.ts';
import type { RunResult, Snapshot } from './types.ts';

/** The file has no result while a work is still running the check. */
interface Shared {
  work: string;
  at: number;
  result?: RunResult;
}

/**
 * A failure may have a passing cause, such as a database that was down. If it were believed for ever, every later
 * change would seem to have mended the base.
 */
const FAILURE_LASTS_MS = 60 * 60_000;

const folderFor = (home: Home): string => join(home.root, 'base-results');

function pathFor(home: Home, { request, details }: StoredWork, { commit }: Snapshot): string {
  const { repository, folder, verify, sandbox, issue } = request;
  // A check that reads ONCELY_ISSUE is another check for each issue.
  const check = [verify, verify?.includes('ONCELY_') && issue.number];
  return join(
    folderFor(home),
    `${digest(repository, folder, commit, check, details.setup?.command, sandbox)}.json`,
  );
}

export async function readBaseResult(
  home: Home,
  work: StoredWork,
  base: Snapshot,
): Promise<RunResult | undefined> {
  const { at = 0, result } = (await readRecord<Shared>(pathFor(home, work, base))) ?? {};
  // Before a retry, the user may have mended what made the base fail.
  const isStale = !result?.passed && (work.round > 0 || Date.now() - at > FAILURE_LASTS_MS);
  return isStale ? undefined : result;
}

/** Returns true if this work is the one to ask, and false if another work has begun to. */
export async function claimBase(home: Home, work: StoredWork, base: Snapshot): Promise<boolean> {
  const path = pathFor(home, work, base);
  await mkdir(folderFor(home), { recursive: true });
  if (await createFile(path, JSON.stringify({ work: work.execution.id, at: Date.now() }))) return true;
  const shared = await readRecord<Shared>(path);
  return shared?.work === work.execution.id || shared?.result !== undefined;
}

export async function shareBaseResult(
  home: Home,
  work: StoredWork,
  base: Snapshot,
  result: RunResult,
): Promise<void> {
  await mkdir(folderFor(home), { recursive: true });
  await replaceFile(
    pathFor(home, work, base),
    JSON.stringify({ work: work.execution.id, at: Date.now(), result }),
  );
}

export async function pruneBaseResults(home: Home, before: number): Promise<void> {
  for (const name of await readdir(folderFor(home)).catch(() => [])) {
    const path = join(folderFor(home), name);
    if ((await stat(path)).mtimeMs < before) await rm(path, { force: true });
  }
}
