-- How much data there is.

create or replace view task_families as
select
  task_family,
  count(*) as n_episodes,
  count(y) as n,
  count(y) / count(*) as outcome_coverage,
  count(*) filter (is_synthetic) as n_synthetic,
  bool_or(is_synthetic) as is_synthetic,
  count(task_id) as n_with_task_id,
  count(observed_at) as n_dated,
  min(observed_at)::date::text as first_day,
  max(observed_at)::date::text as last_day,
  count(*) filter (ending = 'done') as n_done_claims,
  count(*) filter (ending = 'done' and y is null) as n_done_unresolved,
  task_family in (select route from stored_episodes where decision_seam = 'turn' and route is not null) as is_watched
from episodes
group by task_family
order by task_family;

comment on view task_families is 'One row per task family: how many episodes it has, and from when.';
comment on column task_families.n_episodes is 'All episodes of the family.';
comment on column task_families.n is 'Those that ended in success or failure.';
comment on column task_families.n_with_task_id is 'Those that name their task.';
comment on column task_families.n_dated is 'Those that have a time.';
comment on column task_families.first_day is 'The day of the earliest, in UTC.';
comment on column task_families.last_day is 'The day of the latest.';
comment on column task_families.is_watched is 'Whether it holds conversations whose turns `watch --check` has checked. Those turns are a task family of their own.';
