import type { Migration } from './migration.ts';

/** SQLite cannot change a primary key, so the table is created again and its rows are copied. */
const remade = (table: string, columns: string, copied: string): string[] => [
  `create table ${table}_new (target text not null, ${columns})`,
  `insert into ${table}_new select 'local', ${copied} from ${table}`,
  `drop table ${table}`,
  `alter table ${table}_new rename to ${table}`,
];

export default [
  ...remade(
    'local_issues',
    `number integer not null, title text not null, body text not null, state text not null, extras text not null,
    primary key (target, number)`,
    'number, title, body, state, extras',
  ),
  ...remade(
    'local_comments',
    'number integer not null, position integer not null, body text not null, primary key (target, number, position)',
    'number, position, body',
  ),
  ...remade(
    'local_marks',
    'mark text not null, number integer not null, comment integer not null, primary key (target, mark, number, comment)',
    'mark, number, coalesce(comment, 0)',
  ),
  'create index local_marks_by_issue on local_marks (target, number, comment)',

  `alter table mirror_issues add column extras text not null default '{}'`,
  `create table mirror_comments (
    target text not null,
    number integer not null,
    id double precision not null,
    url text not null,
    body text not null,
    primary key (target, number, id)
  )`,
  // These rows record how much of each remote tracker has been downloaded. Deleting them makes oncely download
  // everything again, which fills the new columns.
  "delete from tracker_notes where name in ('issues', 'comments', 'refreshed')",
] satisfies Migration;
