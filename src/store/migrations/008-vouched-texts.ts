export default ['create table vouched_texts (digest text primary key, vouched_at double precision not null)'];
