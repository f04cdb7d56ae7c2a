-- The share of an agent's steps that advanced its run. The steps of one task count as fully dependent.

create or replace macro _useful_steps(slicing, source) as table
with tasks as (
  select
    slice_id,
    bool_or(is_synthetic) as is_synthetic,
    sum(steps) filter (useful_steps is not null) as n,
    sum(useful_steps) as n_useful,
    sum(steps) filter (useful_steps * y is not null) as n_resolved,
    sum(useful_steps * y) as n_useful_accepted
  from _agent_runs(slicing, source)
  group by slice_id, coalesce(task_id, episode_id)
),
shares as (
  select
    slice_id,
    count(*) as n_tasks_run,
    bool_or(is_synthetic) as is_synthetic,
    sum(n) as n_steps,
    sum(n_useful) as n_useful_steps,
    _ratio(n_useful_steps, n_steps) as useful_step_share,
    n_steps / _design_effect(n_steps, sum(n * (n - 1))) as n_effective,
    _ratio(sum(n_useful_accepted), sum(n_resolved)) as accepted_step_share
  from tasks
  group by slice_id
)
select
  unnest(labels),
  shares.* exclude (slice_id, n_effective),
  _wilson_low(useful_step_share, n_effective) as useful_step_share_low,
  _wilson_high(useful_step_share, n_effective) as useful_step_share_high
from _agent_slices(slicing, source)
join shares using (slice_id);
