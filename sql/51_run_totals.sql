-- The counts and sums behind agent_reliability.

create or replace macro run_counts(slicing, source) as table
with tasks as (
  select
    slice_id,
    task_id is not null as is_one_task, -- runs without a task_id share a row here, but are independent
    count(*) as n_runs,
    count(*) filter (outcome = 'success') as n_accepted,
    count(*) filter (outcome = 'unknown') as n_unknown,
    count(*) filter (outcome = 'mixed') as n_mixed,
    count(*) filter (ending = 'done') as n_done_claims,
    count(y) filter (ending = 'done') as n_done_checked,
    count(*) filter (ending = 'done' and y = 0) as n_false_done,
    count(coalesce(ending, stop_reason)) as n_ended,
    count(*) filter (ending = 'blocked') as n_blocked,
    count(*) filter (ending = 'needs_input') as n_needs_input,
    count(*) filter (ending = 'stopped') as n_stopped,
    count(*) filter (ending = 'crashed') as n_crashed,
    count(*) - count(actual_cost) as n_cost_unknown,
    count(*) - count(seconds) as n_seconds_unknown
  from agent_runs(slicing, source)
  group by slice_id, task_id
)
select
  slice_id,
  sum(columns('^n_'))::bigint,
  sum(tasks.n_done_checked * (tasks.n_done_checked - 1)) filter (is_one_task) as checked_pairs,
  sum(tasks.n_ended * (tasks.n_ended - 1)) filter (is_one_task) as ended_pairs,
  ratio(
    exact_sum(if(is_one_task, ratio(tasks.n_false_done, tasks.n_done_checked), tasks.n_false_done)),
    sum(if(is_one_task, sign(tasks.n_done_checked), tasks.n_done_checked))
  ) as false_done_rate_by_task
from tasks
group by slice_id;
comment on macro table run_counts is 'Per slice, the runs by outcome and ending, and the ordered pairs of them that share a task.';

-- A ratio of two uncertain figures: the share of runs accepted, and the mean spending of a run. Each end of its
-- interval takes the far end of both of theirs, which holds even when the failures are the expensive runs.
create or replace macro accepted_per_unit(slicing, source) as table
with spending as (
  select slice_id, task_id, episode_id, y, 'cost' as resource, currency as unit, actual_cost as amount
  from agent_runs(slicing, source)
  where actual_cost is not null
  union all
  select slice_id, task_id, episode_id, y, 'time', 'hours', seconds / 3600
  from agent_runs(slicing, source)
  where seconds is not null
),
tasks as (
  select slice_id, resource, unit, count(*) as n, sum(y) as s, exact_sum(amount) as amount
  from spending
  where task_id is not null
  group by slice_id, resource, unit, task_id
  union all
  select slice_id, resource, unit, 1, y, amount from spending where task_id is null
),
totals as (
  select slice_id, resource, unit, sum(n) as n_runs, sum(s) as n_accepted, exact_sum(amount) as total,
    count(*) as n_tasks, n_runs / design_effect(n_runs, sum(n * (n - 1))) as n_independent
  from tasks
  group by slice_id, resource, unit
  qualify count(*) over (partition by slice_id, resource) = 1 -- currencies are never added together
),
spreads as (
  select slice_id, resource, exact_sum(pow(ratio(amount, total) - n / n_runs, 2)) as relative_variance
  from tasks
  join totals using (slice_id, resource)
  group by slice_id, resource
)
select
  slice_id,
  resource,
  unit,
  total,
  n_accepted,
  exp(z95() * sqrt(relative_variance * ratio(n_tasks, n_tasks - 1))) as margin,
  ratio(n_accepted, total) as rate,
  ratio(n_runs * wilson_low(n_accepted / n_runs, n_independent), total * margin) as rate_low,
  ratio(n_runs * wilson_high(n_accepted / n_runs, n_independent) * margin, total) as rate_high
from totals
join spreads using (slice_id, resource);
comment on macro table accepted_per_unit is 'Per slice and resource (cost or time), accepted runs per unit among the runs that record it.';
