-- Forecasts reduced to counts per slice and distinct score. Every point estimate is a function of these tallies; only
-- the intervals of slices with repeats go back to the rows.

create or replace macro _count_scores(slice_rows) as table
with counted as (
  select slice_id, score, count(*) as n_episodes, count(y) as n, count(nullif(y, 0)) as n_success
  from query_table(slice_rows)
  group by slice_id, score
)
select slice_id, score, n_success, n - n_success as n_failure, n_episodes - n as n_unresolved from counted;

-- Doubles hold such counts exactly, and add up faster than the 128-bit integers that sum() would use. These running
-- sums are the slowest step, and below 2^26 rows one double has room for both.
create or replace macro _rank_scores(counts, is_small := false) as table
with running as (
  select
    slice_id, score, n_success, n_failure, n_unresolved,
    (sum(n_success::double) over surer_first)::bigint as successes,
    (sum(n_failure::double) over surer_first)::bigint as failures,
    (sum(n_success + n_failure * pow(2, 26)) over surer_first)::bigint as packed
  from query_table(counts)
  window surer_first as (partition by slice_id order by score desc rows unbounded preceding)
)
select
  slice_id, score, n_success, n_failure, n_unresolved,
  if(is_small, packed & ((1 << 26) - 1), successes) - n_success as n_success_above,
  if(is_small, packed >> 26, failures) - n_failure as n_failure_above
from running;

create or replace macro _tallies(slice_rows, is_small := false) as table
with _counts as (from _count_scores(slice_rows))
from _rank_scores(_counts, is_small);

create or replace macro _outcome_counts(tallies) as table
select
  slice_id,
  sum(n_success + n_failure)::bigint as n,
  sum(n_success)::bigint as n_success,
  sum(n_failure)::bigint as n_failure,
  sum(n_unresolved)::bigint as n_unresolved,
  count(*) filter (t.n_success + t.n_failure > 0) as n_distinct
from query_table(tallies) as t
group by slice_id;

create or replace macro _count_labels(source) as table
with counted as (
  select
    any_value(struct_pack(task_family, signal_source, model_family, model, kind, route, is_synthetic)) as labels,
    count(*) as n_forecasts,
    count(task_id) as n_with_task
  from query_table(source)
  group by hash(task_family, signal_source, model_family, model, kind, route, is_synthetic)
)
select unnest(labels), n_forecasts, n_with_task from counted;

-- A connection to a store of under 2^26 rows makes this true.
create or replace macro _is_small_store() as false;

-- The views slice by model or more coarsely, so they share the next three. A large store replaces them by kept copies.
create or replace view _model_labels as from _count_labels('stored_forecasts');

create or replace view _model_tallies as
with _model_rows as (from _slice_rows(['model_family', 'model'], 'forecasts'))
from _tallies(_model_rows, _is_small_store());

create or replace macro _has_tasks() as true;

-- Adds up tallies by model into those of a coarser slicing.
create or replace macro _pooled_tallies(slicing, model_labels, model_tallies) as table
with pools as (
  select distinct slice_id as pool_id, hash(task_family, signal_source, model_family, model) as slice_id
  from _sliced(slicing, model_labels)
),
_pooled as (
  select pool_id as slice_id, score, sum(columns(['n_success', 'n_failure', 'n_unresolved']))::bigint
  from query_table(model_tallies)
  join pools using (slice_id)
  group by pool_id, score
)
from _rank_scores(_pooled, _is_small_store());
