export default ['alter table executions add column doubtful integer not null default 0'];
