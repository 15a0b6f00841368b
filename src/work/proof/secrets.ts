/**
 * Searches every commit that a push would publish for secrets. A secret that a later commit removed would still be in
 * the history, so each commit is searched, with its message.
 */
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { readOwnSecrets } from '../../home/own-secrets.ts';
import { readSecrets } from '../../home/secrets.ts';
import { looksLikeCredential } from '../../processes/environment.ts';
import type { Store } from '../../store/store.ts';
import { HELD_SECRET, HeldSecrets } from '../../trackers/text/held-secrets.ts';
import { type Git, succeeds } from '../git/git.ts';
import { readLfsObject } from '../git/lfs.ts';
import { listIncluded } from '../git/setup.ts';
import { selectOutgoing } from '../git/unpushed.ts';
import { parseEnvironments, type StoredWork } from '../record.ts';

/** In these files any password counts. Source code is full of sample passwords, so there only vendors' tokens do. */
const SETTINGS_FILE =
  /(?:^|\/)(?:\.env(?!.*(?:example|sample|template|test))[^/]*|[^/]+\.env|\.(?:npm|net|pypi)rc|\.git-credentials|(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml))?)$/;
/** Of the files that `.worktreeinclude` lists, only so many small ones are read. The list may name `node_modules`. */
const MOST_INCLUDED = 200;
const INCLUDED_BYTES = 64 * 1024;

/** Describes each secret in the commits up to `head` that the remote lacks. A description never quotes the secret. */
export async function findOutgoingSecrets(
  store: Store,
  git: Git,
  work: StoredWork,
  head: string,
): Promise<string[]> {
  const { findSecret, findVendorSecret } = await import('../../trackers/text/secret-scan.ts');
  const range = selectOutgoing(work, head);
  const { held, included } = await collectKnownSecrets(store, git, work);

  const found = new Set<string>();
  const messages = await git('log', '--no-show-signature', '--format=%B', ...range);
  const inMessage = held.areIn(messages) ? HELD_SECRET : findVendorSecret(messages);
  if (inMessage) found.add(`A commit message holds ${inMessage}.`);
  for (const { path, lines } of await listAddedLines(git, range)) {
    const text = [...lines].join('\n');
    const copied = included.find((file) => file.lines.every((line) => lines.has(line)));
    const kind = held.areIn(text)
      ? 'a token or password of yours'
      : (SETTINGS_FILE.test(path) ? findSecret : findVendorSecret)(text);
    if (copied) found.add(`${path} holds a copy of ${copied.path}, which .worktreeinclude lists.`);
    else if (kind) found.add(`${path} holds ${kind}.`);
  }
  return [...found];
}

/** Lists the lines that each commit adds to each file. A line that only moved within its file is left out. */
async function listAddedLines(git: Git, range: string[]): Promise<{ path: string; lines: Set<string> }[]> {
  const plain = [
    '--text',
    '--no-color',
    '--no-ext-diff',
    '--no-textconv',
    '--no-show-signature',
    '--dst-prefix=b/',
  ];
  const options = ['--format=', '--patch', '--unified=0', '--find-renames', '--cc', ...plain];
  const patches = await git('-c', 'core.quotePath=false', 'log', ...options, ...range);
  const added: { path: string; lines: Set<string> }[] = [];
  for (const patch of patches.split(/(?:^|\n)diff --(?:git|cc) /)) {
    const [header = '', path] = /^[\s\S]*?\n\+\+\+ "?b\/(.+?)"?\t?\n/.exec(patch) ?? [];
    // The patch of a merge has one column of signs for each parent.
    const signs = patch.startsWith('@@@', header.length) ? 2 : 1;
    const body = patch.slice(header.length).split('\n');
    const pick = (sign: string): string[] =>
      body.filter((line) => line.startsWith(sign.repeat(signs))).map((line) => line.slice(signs).trim());
    const removed = new Set(await addLfsContents(git, pick('-')));
    const lines = new Set((await addLfsContents(git, pick('+'))).filter((line) => !removed.has(line)));
    if (path) added.push({ path, lines });
  }
  return added;
}

/** A commit holds only a pointer to a Git LFS file, but the file's contents are published too. */
async function addLfsContents(git: Git, lines: string[]): Promise<string[]> {
  const text = await readLfsObject(git, lines.find((line) => line.startsWith('oid sha256:')) ?? '');
  return lines.concat(text?.split('\n').map((line) => line.trim()) ?? []);
}

/**
 * Collects the values that are known to be secret, and the lines of the user's untracked files that the worktree was
 * given. What the repository itself has is no secret, such as a line that `.env` shares with `.env.example`.
 */
async function collectKnownSecrets(
  store: Store,
  git: Git,
  work: StoredWork,
): Promise<{ held: HeldSecrets; included: { path: string; lines: string[] }[] }> {
  const { target, base, repository } = work.request;
  const secrets = await readSecrets(store.home, work.execution.id);
  const isPublic = (text: string): Promise<boolean> =>
    succeeds(git.with({ input: `${text}\n` })('grep', '--quiet', '--fixed-strings', '-f', '-', base));
  const variables = Object.values(parseEnvironments(secrets)).flatMap((env) => Object.entries(env));
  const included: { path: string; lines: string[] }[] = [];
  for (const path of (await listIncluded(store, work)).slice(0, MOST_INCLUDED)) {
    if ((await stat(join(repository, path))).size > INCLUDED_BYTES) continue;
    const lines = (await readFile(join(repository, path), 'utf8'))
      .split('\n')
      .flatMap((line) => line.trim() || []);
    for (const line of lines) {
      const [, name, value] = /^(?:export )?["']?([\w.-]+)["']?\s*[=:]\s*["']?([^\s"']+)/.exec(line) ?? [];
      if (name && value) variables.push([name, value]);
    }
    included.push({ path, lines });
  }

  const held = new HeldSecrets();
  held.add(secrets[target] ?? '', ...(await readOwnSecrets(store.home)));
  const values = variables
    .filter(([name, value]) => looksLikeCredential(name, value))
    .map(([, value]) => value);
  for (const value of new Set(values))
    if (!value.startsWith('/') && !(await isPublic(value))) held.add(value);
  const blobs = included.length > 0 ? await git('ls-tree', '-r', base) : '';
  const isPrivate = await Promise.all(
    included.map(
      async ({ path, lines }) =>
        lines.length > 0 && !blobs.includes(await git('hash-object', join(repository, path))),
    ),
  );
  return { held, included: included.filter((_, at) => isPrivate[at]) };
}
