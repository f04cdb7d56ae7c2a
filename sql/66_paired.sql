-- Two sides on the items that they have in common. Each side's figures are those of the metric files. The variance of a
-- difference comes from each item's pull on one side less its pull on the other (DeLong et al. 1988), clustered by task.

-- Whether two names are the sides a and b. A null side matches any name.
create or replace macro _is_wanted_pair(first, second, a, b) as
  first <> second and if(a is null and b is null, first < second, first = coalesce(a, first) and second = coalesce(b, second));

-- Which side is better, from an interval for the lead of a over b.
create or replace macro _paired_verdict(is_enough, lead_low, lead_high) as
  case when is_enough and lead_low > 0 then 'a_better' when is_enough and lead_high < 0 then 'b_better' else 'insufficient_evidence' end;

create or replace macro _paired_n_needed(verdict, n, n_tasks, difference, low, high) as if(
  verdict = 'insufficient_evidence',
  _n_needed(n, n_tasks, _growth_needed(if(difference > 0, difference - low, high - difference), abs(difference))),
  null
);

-- sides has a row per slice, item and side: slice_id, item, side, task_id, score, has_p, y and is_synthetic.
create or replace macro _paired(sides, a, b, is_small := false) as table
with _keyed as materialized (
  select slice_id, hash(slice_id, item) as item, side, _task_key(task_id) as task_id, score, has_p, y::tinyint as y, is_synthetic
  from query_table(sides)
),
names as materialized (
  select slice_id, side, hash(slice_id, side) as name_id from _keyed group by slice_id, side
),
pairs as materialized (
  select slice_id, one.side as side_a, other.side as side_b, hash(one.name_id, other.name_id) as id_a, hash(id_a, 'b') as id_b
  from names as one
  join names as other using (slice_id)
  where _is_wanted_pair(one.side, other.side, a, b)
),
-- Each side of each pair is a slice of its own, id_a or id_b.
items as materialized (
  select
    hash(hash(one.slice_id, one.side), hash(other.slice_id, other.side)) as id_a,
    one.task_id, one.has_p and other.has_p as has_p, one.is_synthetic or other.is_synthetic as is_synthetic,
    one.score as score_a, one.y as y_a, other.score as score_b, other.y as y_b
  from _keyed as one
  join _keyed as other using (item)
  where _is_wanted_pair(one.side, other.side, a, b)
),
_side_rows as not materialized (
  select id_a as slice_id, score_a as score, y_a as y from items
  union all
  select hash(id_a, 'b'), score_b, y_b from items
),
_side_tallies as materialized (from _tallies(_side_rows, is_small)),
_side_bins as materialized (from _bins(_side_tallies)),
_side_aurocs as materialized (from _auroc(_side_tallies)),
sides_alone as materialized (
  select slice_id, all_successes, all_failures, auroc, brier, ece, gap_bias
  from _side_aurocs
  join _proper_scores(_side_tallies) using (slice_id)
  join _calibration(_side_bins) using (slice_id)
),
_side_placements as not materialized (from _placements(_side_tallies, _side_aurocs)),
placed as not materialized (
  select slice_id, score, _auroc_pull(1, placement) as success_pull, _auroc_pull(0, placement) as failure_pull
  from _side_placements as placement
),
-- How the residuals of repeats depend on each other decides in which bins the gap has a sure sign.
residuals as materialized (
  select
    id_a,
    greatest(_design_effect_of(_slice_sums(task_id, task_a)), _design_effect_of(_slice_sums(task_id, task_b))) as ece_effect
  from (
    select id_a, task_id, _task_sums(y_a - _as_probability(score_a)) as task_a, _task_sums(y_b - _as_probability(score_b)) as task_b
    from items
    group by id_a, task_id
  )
  group by id_a
),
-- Noise cancels between the sides only in those bins. The others count as unpaired.
signed as materialized (
  select own.slice_id, bin, gap_variance, if(abs(gap) > _z95() * sqrt(gap_variance * ece_effect), sign(gap), 0) as direction
  from _side_bins as own
  join (select unnest([id_a, hash(id_a, 'b')]) as slice_id, ece_effect from residuals) using (slice_id)
),
pulls as (
  select
    items.id_a, task_id, has_p, is_synthetic, y_a, y_b, score_a + score_b is not null as has_scores,
    y_a - y_b as on_success_rate,
    _squared_error(_as_probability(score_a), y_a) - _squared_error(_as_probability(score_b), y_b) as on_brier,
    (bin_a.direction * (y_a - score_a) - bin_b.direction * (y_b - score_b)) / 2 as on_ece,
    -- In units of 1 / n_rarer, and with the sample variance's n - 1.
    (
      if(y_a = 1, place_a.success_pull * weights.success_a, place_a.failure_pull * weights.failure_a)
        - if(y_b = 1, place_b.success_pull * weights.success_b, place_b.failure_pull * weights.failure_b)
    ) / 2 as on_auroc
  from items
  join (
    select
      id_a, least(one.all_successes, one.all_failures, other.all_successes, other.all_failures) as n_rarer,
      n_rarer / least(one.all_successes, one.all_failures) as scale_a,
      n_rarer / least(other.all_successes, other.all_failures) as scale_b,
      if(n_rarer >= 2, scale_a * sqrt(one.all_successes / (one.all_successes - 1)), null) as success_a,
      if(n_rarer >= 2, scale_a * sqrt(one.all_failures / (one.all_failures - 1)), null) as failure_a,
      if(n_rarer >= 2, scale_b * sqrt(other.all_successes / (other.all_successes - 1)), null) as success_b,
      if(n_rarer >= 2, scale_b * sqrt(other.all_failures / (other.all_failures - 1)), null) as failure_b
    from pairs
    join _side_aurocs as one on one.slice_id = id_a
    join _side_aurocs as other on other.slice_id = id_b
  ) as weights on weights.id_a = items.id_a
  left join placed as place_a on place_a.slice_id = items.id_a and place_a.score = score_a
  left join placed as place_b on place_b.slice_id = hash(items.id_a, 'b') and place_b.score = score_b
  left join signed as bin_a on bin_a.slice_id = items.id_a and bin_a.bin = _bin_of(_as_probability(score_a))
  left join signed as bin_b on bin_b.slice_id = hash(items.id_a, 'b') and bin_b.bin = _bin_of(_as_probability(score_b))
),
per_task as (
  select
    id_a, task_id, _task_sums(columns('^on_')), bool_and(has_p) as has_p, bool_and(has_scores) as has_scores,
    bool_or(is_synthetic) as is_synthetic, count(*) as n, count(nullif(y_a, 0)) as n_success_a, count(nullif(y_b, 0)) as n_success_b
  from pulls
  group by id_a, task_id
),
per_pair as (
  select
    id_a, _slice_sums(task_id, columns('^on_')), bool_and(has_p) as has_p, bool_and(has_scores) as has_scores,
    bool_or(is_synthetic) as is_synthetic, sum(n)::bigint as n_items, _count_tasks(task_id, n) as n_tasks,
    least(
      _count_tasks(task_id, n_success_a), _count_tasks(task_id, n - n_success_a),
      _count_tasks(task_id, n_success_b), _count_tasks(task_id, n - n_success_b)
    ) as n_rarer_tasks
  from per_task
  group by id_a
),
unsure as (
  select slice_id, sqrt(_exact_sum(if(direction = 0, gap_variance, 0))) as deviation from signed group by slice_id
),
estimated as (
  select
    pairs.slice_id, side_a, side_b, n_items as n, n_tasks, n_rarer_tasks, is_synthetic, on_success_rate, on_brier,
    n / _design_effect_of(on_success_rate) as n_for_success_rate,
    n / _design_effect_of(on_brier, 0.3) as n_for_brier,
    least(one.all_successes, one.all_failures, other.all_successes, other.all_failures)::bigint as n_rarer,
    one.all_successes / n as success_rate_a,
    other.all_successes / n as success_rate_b,
    if(has_scores, one.auroc, null) as auroc_a,
    if(has_scores, other.auroc, null) as auroc_b,
    if(has_scores and n_rarer >= 2, 2 * sqrt(on_auroc.row_squares * _design_effect_of(on_auroc, 0.15)) / n_rarer, null) as auroc_se,
    if(has_p, one.brier, null) as brier_a,
    if(has_p, other.brier, null) as brier_b,
    if(has_p, one.ece, null) as ece_a,
    if(has_p, other.ece, null) as ece_b,
    _z95() * (
      2 * sqrt(on_ece.row_squares * _design_effect_of(on_ece, 0.25)) + (unsure_a.deviation + unsure_b.deviation) * sqrt(ece_effect)
    ) / n + 3 * ece_effect / n as ece_margin,
    -- Noise only ever pushes an ECE up, so each end allows for that of one side.
    ece_a - ece_b - one.gap_bias * sqrt(ece_effect) / n - ece_margin as ece_floor,
    ece_a - ece_b + other.gap_bias * sqrt(ece_effect) / n + ece_margin as ece_ceiling
  from per_pair
  join pairs using (id_a)
  join residuals using (id_a)
  join sides_alone as one on one.slice_id = id_a
  join sides_alone as other on other.slice_id = id_b
  join unsure as unsure_a on unsure_a.slice_id = id_a
  join unsure as unsure_b on unsure_b.slice_id = id_b
),
bounded as (
  select
    *,
    auroc_a - auroc_b as auroc_difference,
    -- Like Student's t, it widens where repeats leave few effective tasks.
    _z95() * (1 + 1.5 * on_success_rate.pairs / n / n) * auroc_se as auroc_margin,
    auroc_difference - auroc_margin as auroc_floor,
    auroc_difference + auroc_margin as auroc_ceiling,
    brier_a - brier_b as brier_difference,
    _mean_difference_bound(brier_difference, on_brier.row_squares / n, n_for_brier, 1, -_z95()) as brier_floor,
    _mean_difference_bound(brier_difference, on_brier.row_squares / n, n_for_brier, 1, _z95()) as brier_ceiling,
    on_success_rate.total / n as success_difference,
    _mean_difference_bound(success_difference, on_success_rate.row_squares / n, n_for_success_rate, 1, -_z95()) as success_floor,
    _mean_difference_bound(success_difference, on_success_rate.row_squares / n, n_for_success_rate, 1, _z95()) as success_ceiling
  from estimated
)
select
  slice_id,
  side_a,
  side_b,
  n,
  if(brier_a is null, n_for_success_rate, least(n_for_brier, if(on_success_rate.row_squares > 0, n_for_success_rate, null))) as n_effective,
  _paired_verdict(n_rarer_tasks >= _min_outcomes(), auroc_floor, auroc_ceiling) as ranking_verdict,
  _paired_verdict(n_tasks >= _min_outcomes(), -ece_ceiling, -ece_floor) as calibration_verdict,
  auroc_a,
  auroc_b,
  auroc_difference,
  auroc_se as auroc_difference_se,
  if(auroc_se > 0, _within_one(auroc_floor), null) as auroc_difference_low,
  if(auroc_se > 0, _within_one(auroc_ceiling), null) as auroc_difference_high,
  ece_a,
  ece_b,
  ece_a - ece_b as ece_difference,
  _within_one(ece_floor) as ece_difference_low,
  _within_one(ece_ceiling) as ece_difference_high,
  brier_a,
  brier_b,
  brier_difference,
  _within_one(brier_floor) as brier_difference_low,
  _within_one(brier_ceiling) as brier_difference_high,
  success_rate_a,
  success_rate_b,
  n_rarer,
  is_synthetic,
  n_tasks,
  _paired_verdict(n_tasks >= _min_outcomes(), success_floor, success_ceiling) as success_verdict,
  success_difference,
  _within_one(success_floor) as success_difference_low,
  _within_one(success_ceiling) as success_difference_high,
  _paired_n_needed(success_verdict, n, n_tasks, success_difference, success_floor, success_ceiling) as success_n_needed,
  _paired_n_needed(ranking_verdict, n, n_rarer_tasks, auroc_difference, auroc_floor, auroc_ceiling) as ranking_n_needed,
  _paired_n_needed(calibration_verdict, n, n_tasks, ece_difference, ece_floor, ece_ceiling) as calibration_n_needed
from bounded;
