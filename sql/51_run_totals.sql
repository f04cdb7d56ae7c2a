-- The counts and sums behind agent_reliability.

-- Per slice, the runs by outcome and ending, and the ordered pairs of them that share a task.
create or replace macro _run_counts(slicing, source) as table
with tasks as (
  select
    slice_id,
    task_id,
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
    count(*) - count(seconds) as n_seconds_unknown,
    _task_sums(if(ending = 'done', 1 - y, null)) as false_claims,
    _task_sums(if(coalesce(ending, stop_reason) is null, null, coalesce(ending <> 'done', false)::integer)) as no_claims
  from _agent_runs(slicing, source)
  group by slice_id, task_id
)
select
  slice_id,
  sum(columns('^n_'))::bigint,
  if(bool_or(is_one_task), _slice_sums(task_id, false_claims).pairs::hugeint, null) as checked_pairs,
  if(bool_or(is_one_task), _slice_sums(task_id, no_claims).pairs::hugeint, null) as ended_pairs,
  _ratio(
    _exact_sum(if(is_one_task, _ratio(tasks.n_false_done, tasks.n_done_checked), tasks.n_false_done)),
    sum(if(is_one_task, sign(tasks.n_done_checked), tasks.n_done_checked))
  ) as false_done_rate_by_task,
  _slice_sums(task_id, false_claims) as false_claim_sums,
  _slice_sums(task_id, no_claims) as no_claim_sums
from tasks
group by slice_id;

-- Per slice and resource (cost or time), accepted runs per unit among the runs that record it.
-- A ratio of two uncertain figures: the share of runs accepted, and the mean spending of a run. Each end of its
-- interval takes the far end of both of theirs, which holds even when the failures are the expensive runs.
create or replace macro _accepted_per_unit(slicing, source) as table
with spending as (
  select slice_id, task_id, y, 'cost' as resource, currency as unit, actual_cost as amount
  from _agent_runs(slicing, source)
  where actual_cost is not null
  union all
  select slice_id, task_id, y, 'time', 'hours', seconds / 3600
  from _agent_runs(slicing, source)
  where seconds is not null
),
tasks as (
  select slice_id, resource, unit, task_id, count(*) as n, sum(y) as s, _exact_sum(amount) as amount, _task_sums(coalesce(y, 0)) as accepted
  from spending
  where task_id is not null
  group by slice_id, resource, unit, task_id
  union all
  select slice_id, resource, unit, null, 1, y, amount, {'n': 1, 'total': coalesce(y, 0), 'squares': coalesce(y, 0)}
  from spending
  where task_id is null
),
totals as (
  select slice_id, resource, unit, sum(n) as n_runs, sum(s) as n_accepted, _exact_sum(amount) as total,
    count(*) as n_tasks, _slice_sums(task_id, accepted) as accepted_sums
  from tasks
  group by slice_id, resource, unit
  qualify count(*) over (partition by slice_id, resource) = 1 -- currencies are never added together
),
spreads as (
  select slice_id, resource, _exact_sum(pow(_ratio(amount, total) - n / n_runs, 2)) as relative_variance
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
  exp(_z95() * sqrt(relative_variance * _ratio(n_tasks, n_tasks - 1))) as margin,
  _ratio(n_accepted, total) as rate,
  _ratio(n_runs * _wilson_low(n_accepted / n_runs, n_runs / _design_effect_of(accepted_sums)), total * margin) as rate_low,
  _ratio(n_runs * _wilson_high(n_accepted / n_runs, n_runs / _design_effect_of(accepted_sums)) * margin, total) as rate_high
from totals
join spreads using (slice_id, resource);
