-- Forecasts reduced to counts per slice and distinct score. Every point estimate is a function of these tallies; only
-- the intervals of slices with repeats go back to the rows.

create or replace macro _count_scores(slice_rows) as table
with counted as (
  select slice_id, score, count(*) as n_episodes, count(y) as n, count(nullif(y, 0)) as n_success
  from query_table(slice_rows)
  group by slice_id, score
)
select slice_id, score, n_success, n - n_success as n_failure, n_episodes - n as n_unresolved from counted;

-- stage: select count(*) < 1 << 26 from _episode_files
create or replace macro _is_small_store() as false;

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

-- Adds up the tallies of parts into those of their pools. parts has the slice_id and the pool_id of each.
create or replace macro _pooled_tallies(parts, part_tallies, is_small := false) as table
with _pooled_counts as (
  select pool_id as slice_id, score, sum(columns(['n_success', 'n_failure', 'n_unresolved']))::bigint
  from query_table(part_tallies)
  join query_table(parts) using (slice_id)
  group by pool_id, score
)
from _rank_scores(_pooled_counts, is_small);
