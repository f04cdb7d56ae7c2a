-- Everything that was ever stored, including what has since been superseded or undone. The adoption gate reads these,
-- so that nobody can choose its evidence by taking some back.

create or replace view _episode_history as
with versions as (
  select *, false as is_revision from _episode_files
  union all by name
  select * exclude (first_batch, is_withdrawn), true as is_revision from _revision_files where is_withdrawn is not true
)
-- An episode that was withdrawn as a copy of another counts as taken back.
select *,
  batch in (select batch from _undone_batches) or episode_id in (select episode_id from _latest_revisions where is_withdrawn) as is_undone
from versions;

create or replace view _outcome_history as
with events as (
  select episode_id, outcome, 'actual' as outcome_path, batch from _episode_files where outcome is not null
  union all
  select episode_id, outcome, outcome_path, batch from _outcome_files
)
select *, batch in (select batch from _undone_batches) as is_undone from events;

create or replace view _signal_history as
select * exclude (position), batch in (select batch from _undone_batches) as is_undone from _signal_files;
