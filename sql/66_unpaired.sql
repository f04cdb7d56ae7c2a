-- Two sides that did different tasks, as two weeks of live traffic do. Each is measured alone, and the interval of a
-- difference is put together from the two sides' own (Newcombe 1998).

-- The rows of source for `metrics`, where an episode without a signal gets a constant rank: only its success rate counts.
create or replace macro _scorable(source) as table
select * replace (if(signal_source is null, 0, score) as score, if(signal_source is null, 'rank', kind) as kind)
from query_table(source);

-- Pairing would judge by a remnant if the common tasks are under a tenth of the smaller side's, or are too few for a
-- verdict and under half.
create or replace macro _is_paired(n_common, n_smaller) as
  coalesce(n_common, 0) >= n_smaller * if(n_common >= _min_outcomes(), 0.1, 0.5);

-- The lower end of the 95% interval of a - b. With the sides swapped, it is minus the upper end.
create or replace macro _least_lead(a, b) as
  _within_one(a.value - b.value - sqrt(pow(a.value - a.low, 2) + pow(b.high - b.value, 2)));

-- One row per pair of sides with too few tasks in common. sides holds resolved forecasts, each with _slice and _side.
create or replace macro _unpaired_sides(sides, paired, a, b) as table
with per_task as (
  select _slice, _side, task_id, count(*) as n, count(nullif(y, 0)) as n_success from query_table(sides) group by all
),
counted as materialized (
  select
    _slice, _side, _count_tasks(task_id, n) as n_tasks,
    least(_count_tasks(task_id, n_success), _count_tasks(task_id, n - n_success)) as n_rarer_tasks
  from per_task
  group by all
)
select
  one._slice as slice_id, one._side as side_a, other._side as side_b,
  least(one.n_tasks, other.n_tasks) as n_tasks, least(one.n_rarer_tasks, other.n_rarer_tasks) as n_rarer_tasks
from counted as one
join counted as other on other._slice = one._slice and _is_wanted_pair(one._side, other._side, a, b)
left join query_table(paired) as common on common.slice_id = one._slice and common.side_a = one._side and common.side_b = other._side
where not _is_paired(common.n_tasks, least(one.n_tasks, other.n_tasks));

-- The columns of _paired for those pairs, and each side's n.
create or replace macro _unpaired(sides, pairs) as table
with _wanted as (
  from _scorable(sides) semi join (select slice_id as _slice, unnest([side_a, side_b]) as _side from query_table(pairs)) using (_slice, _side)
),
alone as materialized (
  select
    _slice, _side, n, n_effective, least(n_success, n - n_success) as n_rarer, is_synthetic, auroc_se,
    {'value': success_rate, 'low': wilson_low, 'high': wilson_high} as success,
    {'value': if(signal_source is null, null, auroc), 'low': coalesce(auroc_low, auroc), 'high': coalesce(auroc_high, auroc)} as ranking,
    {'value': brier, 'low': brier_low, 'high': brier_high} as squared_error,
    {'value': ece, 'low': ece_low, 'high': ece_high} as calibration
  from metrics(['_slice', '_side'], '_wanted')
),
bounded as (
  select
    pair.*,
    one.n as n_a,
    other.n as n_b,
    least(one.n, other.n) as n,
    least(one.n_effective, other.n_effective) as n_effective,
    least(one.n_rarer, other.n_rarer) as n_rarer,
    one.is_synthetic or other.is_synthetic as is_synthetic,
    one.success.value as success_rate_a,
    other.success.value as success_rate_b,
    success_rate_a - success_rate_b as success_difference,
    _least_lead(one.success, other.success) as success_difference_low,
    -_least_lead(other.success, one.success) as success_difference_high,
    one.ranking.value as auroc_a,
    other.ranking.value as auroc_b,
    auroc_a - auroc_b as auroc_difference,
    if(auroc_difference is null, null, sqrt(pow(one.auroc_se, 2) + pow(other.auroc_se, 2))) as auroc_difference_se,
    _least_lead(one.ranking, other.ranking) as auroc_floor,
    -_least_lead(other.ranking, one.ranking) as auroc_ceiling,
    if(auroc_difference_se > 0, auroc_floor, null) as auroc_difference_low,
    if(auroc_difference_se > 0, auroc_ceiling, null) as auroc_difference_high,
    one.squared_error.value as brier_a,
    other.squared_error.value as brier_b,
    brier_a - brier_b as brier_difference,
    _least_lead(one.squared_error, other.squared_error) as brier_difference_low,
    -_least_lead(other.squared_error, one.squared_error) as brier_difference_high,
    one.calibration.value as ece_a,
    other.calibration.value as ece_b,
    ece_a - ece_b as ece_difference,
    -- These bounds allow for a bias, which does not cancel as noise does.
    one.calibration.low - other.calibration.high as ece_difference_low,
    one.calibration.high - other.calibration.low as ece_difference_high
  from query_table(pairs) as pair
  join alone as one on one._slice = pair.slice_id and one._side = side_a
  join alone as other on other._slice = pair.slice_id and other._side = side_b
)
select
  * exclude (n_rarer_tasks, auroc_floor, auroc_ceiling),
  _paired_verdict(n_tasks >= _min_outcomes(), success_difference_low, success_difference_high) as success_verdict,
  _paired_verdict(n_rarer_tasks >= _min_outcomes(), auroc_floor, auroc_ceiling) as ranking_verdict,
  _paired_verdict(n_tasks >= _min_outcomes(), -ece_difference_high, -ece_difference_low) as calibration_verdict,
  _paired_n_needed(success_verdict, n, n_tasks, success_difference, success_difference_low, success_difference_high) as success_n_needed,
  _paired_n_needed(ranking_verdict, n, n_rarer_tasks, auroc_difference, auroc_floor, auroc_ceiling) as ranking_n_needed,
  _paired_n_needed(calibration_verdict, n, n_tasks, ece_difference, ece_difference_low, ece_difference_high) as calibration_n_needed
from bounded;
