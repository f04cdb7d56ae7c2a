-- How often an agent solves a task. The task is the unit: each has the same weight, however often it was run.
-- A slice is always within one task family and model; `slicing` names further columns of `source`.

-- The rows of source, each with the slice_id and labels of its task family, model and slicing.
create or replace macro _agent_runs(slicing, source) as table
select
  hash(*columns(['task_family', 'model'] || slicing::varchar[])) as slice_id,
  struct_pack(*columns(['task_family', 'model'] || slicing::varchar[])) as labels,
  *
from query_table(source);

-- One row per slice of _agent_runs(), with its labels.
create or replace macro _agent_slices(slicing, source) as table
select
  slice_id,
  any_value(labels) as labels,
  count(distinct route) as n_routes,
  count(*) filter (is_synthetic) as n_synthetic
from _agent_runs(slicing, source)
group by slice_id;

-- C(hits, k) / C(n, k): the chance that k of n runs, drawn without replacement, are all hits.
create or replace macro _all_drawn(hits, n, k) as
  if(n < k, null, list_product([greatest(hits - drawn, 0) / (n - drawn) for drawn in range(k)]));

-- How many yes-or-no trials tell as much as n task scores in [0, 1]. It is n when each score is 0 or 1.
-- Two imaginary tasks at 0 and two at 1 keep a sample that happens to agree from looking certain.
create or replace macro _effective_tasks(n, total, total_of_squares) as
  n * _ratio((total + 2) * (n - total + 2), (total_of_squares + 2) * (n + 4) - (total + 2) * (total + 2));

-- measured from 30 tasks on, otherwise insufficient_evidence.
create or replace macro _task_evidence(n_tasks) as if(n_tasks >= _min_outcomes(), 'measured', 'insufficient_evidence');

-- Per slice, task and k, the unbiased estimates of pass^k and pass@k.
create or replace macro _task_pass_rates(slicing, source, max_k) as table
with repeats as (
  select slice_id, task_id, null::integer as lone_y, 1 as n_alike, count(*) as n_all, count(y) as n, coalesce(sum(y), 0) as s
  from _agent_runs(slicing, source)
  where task_id is not null
  -- Neither a run by another route nor an answer replayed from a cache is a repeat.
  group by slice_id, task_id, route, if(stop_reason = 'replayed', episode_id, null)
  union all
  -- A run without a task_id is a task of its own. One row stands for all of those with the same outcome.
  select slice_id, null, y, count(*), 1, (y is not null)::integer, coalesce(y, 0)
  from _agent_runs(slicing, source)
  where task_id is null
  group by slice_id, y
),
drawn as (
  select *, unnest(range(1, least(n_all, max_k) + 1)) as k, if(n >= k, n, 0) as n_used from repeats
)
select
  slice_id,
  k,
  any_value(n_alike) as n_alike,
  sum(n_used) as n_scored,
  sum(n_all - n) as n_unresolved,
  _ratio(sum(s) filter (n >= k), n_scored) as pass_1,
  _ratio(_exact_sum(n * _all_drawn(s, n, k)), n_scored) as pass_hat,
  _ratio(_exact_sum(n * (1 - _all_drawn(n - s, n, k))), n_scored) as pass_at,
  _ratio(_exact_sum(n_all * _all_drawn(s, n_all, k)), sum(n_all)) as pass_hat_min,
  _ratio(_exact_sum(n_all * _all_drawn(s + n_all - n, n_all, k)), sum(n_all)) as pass_hat_max,
  _ratio(_exact_sum(n_all * (1 - _all_drawn(n_all - s, n_all, k))), sum(n_all)) as pass_at_min,
  _ratio(_exact_sum(n_all * (1 - _all_drawn(n - s, n_all, k))), sum(n_all)) as pass_at_max
from drawn
group by slice_id, task_id, lone_y, k;

-- Per slice and k, the means over tasks with their intervals and bounds.
create or replace macro _slice_pass_rates(slicing, source, max_k) as table
with averaged as (
  select
    slice_id,
    k,
    sum(n_alike)::bigint as n_tasks_run,
    coalesce(sum(n_alike) filter (n_scored > 0), 0)::bigint as n_tasks,
    sum(n_alike * n_scored)::bigint as n,
    sum(n_alike * n_unresolved)::bigint as n_unresolved,
    _ratio(_exact_sum(n_alike * pass_1), n_tasks) as pass_1_same_tasks,
    _ratio(_exact_sum(n_alike * pass_hat), n_tasks) as pass_hat_k,
    _ratio(_exact_sum(n_alike * pass_at), n_tasks) as pass_at_k,
    _effective_tasks(n_tasks, _exact_sum(n_alike * pass_hat), _exact_sum(n_alike * pass_hat * pass_hat)) as n_hat,
    _effective_tasks(n_tasks, _exact_sum(n_alike * pass_at), _exact_sum(n_alike * pass_at * pass_at)) as n_at,
    _ratio(_exact_sum(n_alike * pass_hat_min), n_tasks_run) as pass_hat_k_min,
    _ratio(_exact_sum(n_alike * pass_hat_max), n_tasks_run) as pass_hat_k_max,
    _ratio(_exact_sum(n_alike * pass_at_min), n_tasks_run) as pass_at_k_min,
    _ratio(_exact_sum(n_alike * pass_at_max), n_tasks_run) as pass_at_k_max
  from _task_pass_rates(slicing, source, max_k)
  group by slice_id, k
)
select
  slice_id,
  k,
  n_tasks,
  _task_evidence(n_tasks) as evidence,
  pass_hat_k,
  _wilson_low(pass_hat_k, n_hat) as pass_hat_k_low,
  _wilson_high(pass_hat_k, n_hat) as pass_hat_k_high,
  pass_at_k,
  _wilson_low(pass_at_k, n_at) as pass_at_k_low,
  _wilson_high(pass_at_k, n_at) as pass_at_k_high,
  pass_1_same_tasks,
  max(n_tasks_run) over (partition by slice_id) - n_tasks as n_tasks_left_out,
  n,
  n_unresolved,
  pass_hat_k_min,
  pass_hat_k_max,
  pass_at_k_min,
  pass_at_k_max
from averaged;

create or replace macro pass_k_by(slicing := [], source := 'episodes', max_k := 100) as table
select unnest(labels), rates.* exclude (slice_id), n_synthetic > 0 as is_synthetic
from _agent_slices(slicing, source)
join _slice_pass_rates(slicing, source, max_k) as rates using (slice_id)
order by labels, k;
comment on macro table pass_k_by is 'pass_k per task family, model and the columns in slicing, such as pass_k_by([''route'']). source names a table shaped like episodes.';

create or replace view pass_k as from pass_k_by([]);

comment on view pass_k is 'One row per task family, model and k, up to the most runs of one task or 100. Tasks weigh the same.';
comment on column pass_k.k is 'The number of runs of one task.';
comment on column pass_k.n_tasks is 'Tasks with at least k runs that ended in success or failure. A run without a task_id is a task of its own.';
comment on column pass_k.evidence is 'measured from 30 tasks on, otherwise insufficient_evidence. Repeats do not count.';
comment on column pass_k.pass_hat_k is 'pass^k: the chance that all of k runs of a task succeed.';
comment on column pass_k.pass_hat_k_low is 'Lower end of the 95% interval of pass_hat_k, with tasks as the sample.';
comment on column pass_k.pass_hat_k_high is 'Upper end of that interval.';
comment on column pass_k.pass_at_k is 'pass@k: the chance that at least one of k runs of a task succeeds.';
comment on column pass_k.pass_at_k_low is 'Lower end of the 95% interval of pass_at_k, with tasks as the sample.';
comment on column pass_k.pass_at_k_high is 'Upper end of that interval.';
comment on column pass_k.pass_1_same_tasks is 'pass@1 of this row''s tasks. Compare with this when n_tasks_left_out is above 0.';
comment on column pass_k.n_tasks_left_out is 'Tasks with fewer than k runs that ended in success or failure.';
comment on column pass_k.n is 'The runs behind the estimates.';
comment on column pass_k.n_unresolved is 'Runs with an unknown or mixed outcome, among the tasks that were run at least k times.';
comment on column pass_k.pass_hat_k_min is 'pass^k of all tasks run at least k times, if every unresolved run failed.';
comment on column pass_k.pass_hat_k_max is 'The same if every unresolved run succeeded.';
comment on column pass_k.pass_at_k_min is 'pass@k of all tasks run at least k times, if every unresolved run failed.';
comment on column pass_k.pass_at_k_max is 'The same if every unresolved run succeeded.';
comment on column pass_k.is_synthetic is 'Whether any run of this task family and model is synthetic.';
