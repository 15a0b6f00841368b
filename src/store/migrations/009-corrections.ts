import type { Migration } from './index.ts';

export default [
  'create table corrections (source text primary key, remembered text not null)',
] satisfies Migration;
