-- Pooling can make a finding. A signal that is low for a weak model and high for a strong one ranks well over both, and
-- may tell nothing within either (Simpson 1951); one model's overconfidence may cancel another's doubt. So a slice that
-- pools several parts is also measured within them. With weight = n_success n_failure / (n + 1) in each part:
--
--   AUROC within = Σ weight AUROC / Σ weight       van Elteren 1960
--   ECE within   = Σ n ECE / Σ n
--
-- The intervals come from the spread of the AUROC under chance, which even a part with one failure has.

-- The normal quantile at which so many two-sided 95% intervals hold at once (Bonferroni).
create or replace macro _z_among(n_parts) as _normal_quantile(0.025 / n_parts);

-- The added 1/16 is an imaginary row, without which one untied score could prove a signal.
create or replace macro _chance_se(weighted_variance, weight) as _ratio(sqrt(weighted_variance + 1 / 16), weight);

create or replace macro _part_ranks(tallies) as table
with ties as (
  select slice_id, sum(n_tied) as n, sum(n_tied + n_unresolved) as n_episodes, sum(n_tied::hugeint * n_tied * n_tied) as cubes
  from (select slice_id, n_success + n_failure as n_tied, n_unresolved from query_table(tallies))
  group by slice_id
)
select
  slice_id,
  n,
  n_episodes,
  all_successes / n as success_rate,
  auroc,
  all_successes * all_failures / (n + 1) as weight,
  -- Of weight × AUROC, corrected for ties (Mann and Whitney 1947).
  weight / 12 * coalesce(_ratio(n * n * n - cubes, n * n * n - n), 0) as chance_variance
from _auroc(tallies)
join ties using (slice_id)
where n > 0;

-- Repeats are judged by the outcomes alone, which is cautious: the ranks can only agree less. Within a pool, the parts
-- that answer the same task are repeats too.
create or replace macro _part_effects(ranks, part_rows, has_tasks) as table
with _residuals as (
  select unnest([part.slice_id, part.pool_id]) as slice_id, task_id, y - success_rate as value
  from query_table(part_rows)
  join query_table(ranks) as part using (slice_id)
  where has_tasks
)
select slice_id, n_tasks, design_effect from _design_effects(_residuals);

-- One row per pool with outcomes in several parts. parts has slice_id, pool_id and the part's name; the tallies and rows
-- are those of the parts. A part is doubtful unless its AUROC is shown to lie above least_auroc.
create or replace macro _within_parts(
  parts, tallies, part_rows, least_auroc, closed := 'left', tolerance := 0.05, has_tasks := true
) as table
with _ranked as materialized (
  select *, count(*) over (partition by pool_id) as n_parts
  from _part_ranks(tallies)
  join query_table(parts) using (slice_id)
  qualify n_parts > 1
),
_part_bins as (from _bins(tallies, closed)),
effects as materialized (from _part_effects(_ranked, part_rows, has_tasks)),
measured as (
  select
    pool_id, part, n_parts, n, auroc, weight, chance_variance, ece, ece_max, n_episodes,
    coalesce(pool.design_effect, 1) as pool_effect,
    _z_among(n_parts) * _chance_se(chance_variance * coalesce(own.design_effect, 1), weight) as margin,
    coalesce(own.n_tasks, n) >= _min_outcomes()
      and _ece_lower_bound(ece * n, gap_noise, n, coalesce(own.design_effect, 1)) > tolerance as is_miscalibrated
  from _ranked
  join _calibration(_part_bins) using (slice_id)
  left join effects as own using (slice_id)
  left join effects as pool on pool.slice_id = pool_id
),
summed as (
  select
    pool_id,
    count(*) as n_parts,
    _exact_sum(weight) as all_weight,
    _exact_sum(weight * (auroc - 0.5)) as lead,
    _exact_sum(chance_variance * pool_effect) as variance,
    min({'high': auroc + margin, 'part': part, 'auroc': auroc}) filter (auroc - margin < least_auroc) as doubtful,
    _exact_sum(n * ece) / sum(n) as ece_within,
    _exact_sum(n_episodes * ece_max) / sum(n_episodes) as ece_max_within,
    min(part) filter (is_miscalibrated) as miscalibrated_part
  from measured
  group by pool_id
)
select
  pool_id as slice_id,
  n_parts,
  0.5 + _ratio(lead, all_weight) as auroc_within,
  _chance_se(variance, all_weight) as auroc_within_se,
  doubtful,
  ece_within,
  ece_max_within,
  miscalibrated_part
from summed;

create or replace macro _no_pools() as table
select
  0::ubigint as slice_id, 0::bigint as n_parts, 0e0 as auroc_within, 0e0 as auroc_within_se,
  {'high': 0e0, 'part': '', 'auroc': 0e0} as doubtful, 0e0 as ece_within, 0e0 as ece_max_within, '' as miscalibrated_part
where false;

-- The doubtful part, if it is also shown to rank worse than its pool.
create or replace macro _weak_part(doubtful, pooled_auroc) as if(doubtful.high < pooled_auroc, doubtful, null);

-- The same from rows that have the slice_id of their pool, and the part_key and the name of their part.
create or replace macro _within_rows(pool_rows, least_auroc, closed := 'left', tolerance := 0.05) as table
with _part_rows as not materialized (
  select hash(slice_id, part_key) as slice_id, slice_id as pool_id, part, _task_key(task_id) as task_id, score, y
  from query_table(pool_rows)
),
_named as materialized (
  select slice_id, any_value(pool_id) as pool_id, any_value(part) as part
  from _part_rows
  group by slice_id
  qualify count(*) over (partition by any_value(pool_id)) > 1
),
_pooled_rows as not materialized (from _part_rows semi join _named using (slice_id)),
_part_tallies as materialized (from _tallies(_pooled_rows))
from _within_parts(_named, _part_tallies, _part_rows, least_auroc, closed, tolerance);
