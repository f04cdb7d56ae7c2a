-- AUROC over the pairs of a success and a failure of one task, which a task's difficulty cannot order:
--   sum over tasks of U / sum over tasks of (successes × failures), with U the Mann-Whitney count (van Elteren 1960).
-- The standard error is that of a ratio of sums over independent tasks.
create or replace macro _auroc_within_tasks(source) as table
with ranked as (
  select
    slice,
    task_id,
    y,
    rank() over by_score as first_rank,
    count(*) over by_score as last_rank
  from query_table(source)
  where task_id is not null and y is not null
  window by_score as (partition by slice, task_id order by score)
),
tasks as (
  select
    slice,
    sum(y) * sum(1 - y) as n_pairs,
    sum(y * (first_rank + last_rank)) / 2 - sum(y) * (sum(y) + 1) / 2 as n_ordered
  from ranked
  group by slice, task_id
  having n_pairs > 0
),
summed as (
  select
    slice,
    count(*) as n_tasks,
    sum(n_ordered) / sum(n_pairs) as auroc,
    sum(n_ordered * n_ordered) - 2 * auroc * sum(n_ordered * n_pairs) + auroc * auroc * sum(n_pairs::double * n_pairs) as scatter,
    sqrt(greatest(scatter, 0) * _ratio(n_tasks, n_tasks - 1)) / sum(n_pairs) as se
  from tasks
  group by slice
)
select
  slice,
  n_tasks,
  auroc,
  if(n_tasks >= _min_outcomes(), _logit_bound(auroc, se, -_z95()), null) as auroc_low,
  if(n_tasks >= _min_outcomes(), _logit_bound(auroc, se, _z95()), null) as auroc_high
from summed;
