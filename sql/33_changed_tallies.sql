-- Tallies add up, so a store keeps them and adds what later batches changed. Sorting is most of their cost. So the
-- scores are cut into bands, and only a band with a change is sorted again; the others just move up or down.

create or replace macro _band_of(score) as floor(score * 128);

-- changes has counts like those of _count_scores, which are negative for forecasts that no longer stand.
create or replace macro _changed_tallies(tallies, changes) as table
with kept as not materialized (select *, hash(slice_id, _band_of(score)) as band_id from query_table(tallies)),
added as (select *, hash(slice_id, _band_of(score)) as band_id from query_table(changes)),
_bands as (
  select
    slice_id, _band_of(score) as score, sum(n_success)::bigint as n_success, sum(n_failure)::bigint as n_failure, 0 as n_unresolved,
    min(n_success_above) as old_successes_above, min(n_failure_above) as old_failures_above,
    bool_or(n_success_above is null) as is_changed
  from (from query_table(tallies) union all by name from query_table(changes))
  group by 1, 2
),
bands as (
  select
    hash(slice_id, score) as band_id, slice_id as band_slice_id, is_changed, old_successes_above, old_failures_above,
    n_success_above as successes_above, n_failure_above as failures_above
  from _bands
  join _rank_scores('_bands') using (slice_id, score)
),
_recounted as (
  select band_id as slice_id, score, sum(columns(['n_success', 'n_failure', 'n_unresolved']))::bigint
  from (from kept semi join added using (band_id) union all by name from added)
  group by band_id, score
  having sum(n_success + n_failure + n_unresolved) > 0
)
select
  slice_id, score, n_success, n_failure, n_unresolved,
  n_success_above - old_successes_above + successes_above as n_success_above,
  n_failure_above - old_failures_above + failures_above as n_failure_above
from kept
join (from bands where not is_changed) using (band_id)
union all
select band_slice_id, score, n_success, n_failure, n_unresolved, n_success_above + successes_above, n_failure_above + failures_above
from _rank_scores(_recounted)
join bands on band_id = slice_id;
