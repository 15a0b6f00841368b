export default [
  'alter table executions add column reported_run text',
  'alter table executions add column reported_event integer',
];
