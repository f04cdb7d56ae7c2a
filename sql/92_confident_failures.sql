-- The failures to read first: those of which the agent was surest.

create or replace view confident_failures as
with failed as (
  select task_family, model, signal_source, score, episode_id
  from forecasts
  where y = 0 and not _is_withholding(control) and coalesce(p, 1) > 0.5
  union all
  select task_family, model, null, null, episode_id from episodes where y = 0 and ending = 'done'
),
surest as (
  select
    task_family, model, signal_source,
    count(*) as n_failures,
    unnest(min({'doubt': -score, 'episode_id': episode_id}, 10), recursive := true)
  from failed
  group by task_family, model, signal_source
)
select
  surest.task_family, surest.model, signal_source, -doubt as score,
  episode_id, task_id, trial, run_id, refs[1].id as ref, n_failures, is_synthetic
from surest
join (select episode_id, task_id, trial, run_id, refs, is_synthetic from episodes) using (episode_id)
order by surest.task_family, surest.model, signal_source nulls first, doubt, episode_id;

comment on view confident_failures is 'Per task family, model and signal source, the ten failures with the highest score; a probability must be above 0.5. Rows with a null source are ten of the false "done" claims.';
comment on column confident_failures.ref is 'The id of the episode''s first reference, such as its transcript or trial.';
comment on column confident_failures.n_failures is 'All such failures of this source, listed or not.';
