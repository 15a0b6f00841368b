import { digest } from '../../contracts/digest.ts';
import type { Migration } from './migration.ts';

export default [
  'alter table executions add column session text',
  'alter table executions add column pruned integer not null default 0',
  'create index executions_by_session on executions (session, state)',
  'create index executions_to_prune on executions (pruned, updated_at)',
  async (query) => {
    for (const { id, request = '{}' } of await query(
      "select id, request from executions where kind = 'reminder'",
    )) {
      const { session } = JSON.parse(request);
      if (session) await query('update executions set session = ? where id = ?', digest(session), id);
    }
  },
] satisfies Migration;
