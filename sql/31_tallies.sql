-- The third layer: forecasts reduced to counts per slice and distinct score. Every metric is a function of these.
-- A slice is always within one task family and signal source; `slicing` names further columns of `source`.

-- Grouping, sorting and joining by one integer is much faster than by labels, and is safe for null labels.
create or replace macro sliced(slicing, source) as table
select
  hash(*columns(['task_family', 'signal_source'] || slicing::varchar[])) as slice_id,
  *
from query_table(source);
comment on macro table sliced is 'The rows of source, each with the slice_id of its slice.';

create or replace macro slices(slicing, source) as table
with labelled as (
  select
    task_family,
    signal_source,
    struct_pack(*columns(['task_family', 'signal_source'] || slicing::varchar[])) as labels,
    slice_id,
    kind,
    is_synthetic
  from sliced(slicing, source)
)
select
  slice_id,
  any_value(labels) as labels,
  bool_and(kind = 'probability') as is_probability,
  count(*) filter (is_synthetic) as n_synthetic
from labelled
group by slice_id;
comment on macro table slices is 'One row per slice, with its labels.';

create or replace macro tallies(slicing, source) as table
with counted as (
  select slice_id, score, count(*) as n_episodes, count(y) as n, count(nullif(y, 0)) as s
  from sliced(slicing, source)
  group by slice_id, score
)
select
  slice_id,
  score,
  if(score between 0 and 1, score, null) as p, -- keeps a rank score out of logarithms and bins
  s,
  n - s as f,
  n_episodes - n as u,
  -- Doubles hold such counts exactly, and add up faster than the 128-bit integers that sum() would use.
  (sum(s::double) over surer_first)::bigint - s as s_before,
  (sum((n - s)::double) over surer_first)::bigint - (n - s) as f_before
from counted
window surer_first as (partition by slice_id order by score desc rows unbounded preceding);
comment on macro table tallies is 'Per slice and distinct score: successes s, failures f, unresolved u, and the s and f at higher scores.';

create or replace macro repeated_pairs(slicing, source) as table
with tasks as (
  select slice_id, count(*) as n_episodes, count(y) as n, count(*) filter (y = 1) as s
  from sliced(slicing, source)
  where task_id is not null
  group by slice_id, task_id
  having count(*) > 1
)
select
  slice_id,
  sum(n_episodes * (n_episodes - 1)) as episode_pairs,
  sum(n * (n - 1)) as scored_pairs,
  sum(s * (s - 1)) as success_pairs,
  sum((n - s) * (n - s - 1)) as failure_pairs
from tasks
group by slice_id;
comment on macro table repeated_pairs is 'Per slice, the ordered pairs of forecasts that share a task.';
