/**
 * Passes tokens and environment variables from the user's shell to the background worker, in one private file for each
 * execution. This keeps them out of Temporal's history and out of a database that a team may share.
 */
import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { checkId } from '../contracts/execution.ts';
import { readRecord, replaceFile } from './durable-file.ts';
import type { Home } from './home.ts';

export type Secrets = Record<string, string>;

const secretsPath = (home: Home, execution: string): string =>
  join(home.secrets, `${checkId(execution)}.json`);

export const hasSecrets = (home: Home, execution: string): boolean =>
  existsSync(secretsPath(home, execution));

export async function readSecrets(home: Home, execution: string): Promise<Secrets> {
  return (await readRecord<Secrets>(secretsPath(home, execution))) ?? {};
}

export async function addSecrets(home: Home, execution: string, secrets: Secrets): Promise<void> {
  if (Object.keys(secrets).length === 0) return;
  await replaceFile(
    secretsPath(home, execution),
    JSON.stringify({ ...(await readSecrets(home, execution)), ...secrets }),
  );
}

export function forgetSecrets(home: Home, execution: string): Promise<void> {
  return rm(secretsPath(home, execution), { force: true });
}

/** Returns the IDs of the executions that have a secrets file. */
export async function listExecutionsWithSecrets(home: Home): Promise<string[]> {
  return (await readdir(home.secrets)).flatMap((name) => /^(\w.*)\.json$/.exec(name)?.[1] ?? []);
}
