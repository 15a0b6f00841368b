export default [
  'alter table executions add column dismissed integer not null default 0',
  'create index ledger_claims on ledger (lease_until) where result is null',
];
