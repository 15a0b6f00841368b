import type { Migration } from './migration.ts';

export default [
  'create table corrections (source text primary key, remembered text not null)',
] satisfies Migration;
