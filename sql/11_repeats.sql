-- Repeats of one task are not independent evidence. The design effect says by how much they inflate the variance of a
-- mean. With d a row's deviation from that mean (Liang and Zeger 1986):
--
--   design effect = Σ over tasks (Σ d)² / Σ over rows d²
--
-- A row without a task_id is a task of its own. Without repeats the design effect is 1.

-- Kish's design effect if repeats are fully dependent, when n rows hold n_pairs ordered pairs of one task.
create or replace macro _design_effect(n, n_pairs) as 1 + coalesce(_ratio(n_pairs, n), 0);

-- Step 1, grouped by task: the sums of a value within [-2, 2]. Integers add up alike in any order.
create or replace macro _task_sums(value) as {
  'n': count(value),
  'total': coalesce(sum((value * pow(2, 60))::bigint)::double, 0) / pow(2, 60),
  'squares': coalesce(sum((value * value * pow(2, 60))::bigint)::double, 0) / pow(2, 60)
};

-- Step 2, grouped by slice. The rows without a task_id share one group of step 1, but each counts alone.
create or replace macro _slice_sums(task_id, task) as {
  'n': sum(task.n)::double,
  'total': _exact_sum(task.total),
  'row_squares': _exact_sum(task.squares),
  'task_squares': _exact_sum(if(task_id is null, task.squares, task.total * task.total)),
  'task_products': _exact_sum(if(task_id is null, task.total, task.n * task.total)),
  'pairs': sum(if(task_id is null, 0, task.n * (task.n - 1)))::double
};

-- A few tasks can hide their dependence by chance. So the estimate adds an imaginary task whose repeats all lie `reach`
-- from the mean, and 5 / (effective number of tasks). Neither correction takes it beyond full dependence.
create or replace macro _corrected_effect(by_task, by_row, full_effect, n, reach) as greatest(
  1,
  if(by_row > 1e-12 * n and by_task / by_row > full_effect * (1 + 1e-9), by_task / by_row, null),
  least(full_effect, (by_task + pow(full_effect * reach, 2)) / (by_row + full_effect * reach * reach) * (1 + 5 * full_effect / n))
);

-- Step 3: the formula above, expanded about the mean. Without sums, there are no repeats.
create or replace macro _design_effect_of(sums, reach := 0.5) as if(sums.pairs > 0, [
  _corrected_effect(part.by_task, part.by_row, part.full_effect, sums.n, reach)
  for part in [{
    'by_task': sums.task_squares - 2 * sums.total / sums.n * sums.task_products + pow(sums.total / sums.n, 2) * (sums.n + sums.pairs),
    'by_row': sums.row_squares - sums.total * sums.total / sums.n,
    'full_effect': _design_effect(sums.n, sums.pairs)
  }]
][1], 1);

create or replace macro _count_tasks(task_id, n_rows) as coalesce(sum(if(task_id is null, n_rows, least(n_rows, 1))), 0)::bigint;

-- All three steps for one value. observations has slice_id, task_id and value.
create or replace macro _design_effects(observations, reach := 0.5) as table
with per_task as (
  select slice_id, task_id, _task_sums(value) as task from query_table(observations) where value is not null group by slice_id, task_id
),
per_slice as (
  select slice_id, _count_tasks(task_id, task.n) as n_tasks, _slice_sums(task_id, task) as sums from per_task group by slice_id
)
select
  slice_id,
  sums.n::bigint as n,
  n_tasks,
  sums.total / sums.n as mean,
  _design_effect_of(sums, reach) as design_effect,
  sums.n / design_effect as n_effective
from per_slice;

-- Per slice of rows with slice_id, task_id and y: the rows that only repeat a task. Other slices have no row.
create or replace macro _repeat_counts(outcomes) as table
with repeated_tasks as (
  select slice_id, count(*) as n_episodes, count(y) as n, count(nullif(y, 0)) as n_success, n - n_success as n_failure
  from query_table(outcomes)
  where task_id is not null
  group by slice_id, task_id
  having count(*) > 1
)
select
  slice_id,
  sum(greatest(n - 1, 0))::bigint as n_repeats,
  sum(greatest(n_success - 1, 0))::bigint as n_success_repeats,
  sum(greatest(n_failure - 1, 0))::bigint as n_failure_repeats,
  sum(n_episodes * (n_episodes - 1)) as episode_pairs,
  sum(n * (n - 1)) as scored_pairs,
  sum(n_success * (n_success - 1)) as success_pairs,
  sum(n_failure * (n_failure - 1)) as failure_pairs
from repeated_tasks
group by slice_id;

-- Grouping by a number is faster than by text.
create or replace macro _task_key(task_id) as if(task_id is null, null, hash(task_id));
