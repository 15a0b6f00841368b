/** The tests' own Gitea and PostgreSQL. Tests carry no types, so they are given here, and `as string` hides the imports. */

export interface Gitea {
  url: string;
  tokens: { owner: string };
  as<T>(login: string, method: string, path: string, body?: object): Promise<T>;
  newRepository(): Promise<string>;
  stop(): Promise<void>;
}

export async function startGitea(): Promise<Gitea> {
  const support = await import('../test/support/gitea.ts' as string);
  const program = await support.findGitea();
  if (!program) throw new Error('The campaign needs Gitea.');
  return support.startGitea(program);
}

/** `url` is that of an empty database. */
export async function startPostgres(): Promise<{ url: string; stop(): Promise<void> }> {
  const support = await import('../test/support/postgres.ts' as string);
  const server = await support.startPostgres();
  if (!server) throw new Error('--postgres needs PostgreSQL.');
  return { url: await support.newDatabase(server.url), stop: server.stop };
}
