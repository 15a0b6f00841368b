import type { Migration } from './migration.ts';

/**
 * Gives each issue on the shared local tracker a folder: the one that held the issue's document. The folder shows
 * which repository the issue belongs to.
 */
export default [
  async (query) => {
    const folders = new Map<string, string | undefined>();
    const issues = await query("select number, body, extras from local_issues where target = 'local'");
    for (const { number, body = '', extras = '{}' } of issues) {
      const run = /<sub>oncely run `([^`]+)`/.exec(body)?.[1];
      if (!run) continue;
      if (!folders.has(run)) {
        const [execution] = await query('select request from executions where id = ?', run);
        folders.set(run, JSON.parse(execution?.request ?? 'null')?.copies?.documents?.[0]?.folder);
      }
      const filedFrom = folders.get(run);
      if (!filedFrom) continue;
      const changed = JSON.stringify({ ...JSON.parse(extras), filedFrom });
      await query(
        "update local_issues set extras = ? where target = 'local' and number = ?",
        changed,
        number,
      );
    }
  },
] satisfies Migration;
