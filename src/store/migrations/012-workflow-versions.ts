export default ['alter table executions add column workflow_version integer not null default 0'];
