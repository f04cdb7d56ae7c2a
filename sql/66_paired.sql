-- Two forecasters on the same items. source has a row per comparison and item:
-- labels, task_id, is_synthetic, and for the sides a and b the columns score_*, p_* and y_*.

-- Each item's pull on the AUROC, scaled so that the squares add up to the DeLong variance.
create or replace macro auroc_influence(y, outranked, auroc, s, f) as
  ratio(outranked - auroc, sqrt(if(y = 1, s * (s - 1), f * (f - 1))));
comment on macro auroc_influence is 'An item''s DeLong term, from the share of the other class that it is correctly ranked against.';

create or replace macro within_one(x) as case when x < -1 then -1 when x > 1 then 1 else x end;
comment on macro within_one is 'The value held within [-1, 1]; null stays null.';

create or replace macro paired_verdict(is_enough, lead_low, lead_high) as
  case when is_enough and lead_low > 0 then 'a_better' when is_enough and lead_high < 0 then 'b_better' else 'insufficient_evidence' end;
comment on macro paired_verdict is 'Which side is better, from an interval for the lead of a over b.';

create or replace macro paired_figures(source) as table
with items as materialized (
  select hash(labels) as pair_id, * from query_table(source)
),
tallied as materialized (
  select pair_id, side, score, any_value(p) as p, sum(y)::bigint as s_here, sum(1 - y)::bigint as f_here
  from (
    select pair_id, 'a' as side, score_a as score, p_a as p, y_a as y from items
    union all
    select pair_id, 'b', score_b, p_b, y_b from items
  )
  group by pair_id, side, score
),
ranked as materialized (
  select
    *,
    bin_of(p) as bin,
    (sum(s_here) over whole)::bigint as s,
    (sum(f_here) over whole)::bigint as f,
    ratio(sum(f_here) over lowest_first - f_here / 2, f) as failures_below,
    1 - ratio(sum(s_here) over lowest_first - s_here / 2, s) as successes_above
  from tallied
  window whole as (partition by pair_id, side), lowest_first as (partition by pair_id, side order by score rows unbounded preceding)
),
bins as materialized (
  select
    pair_id, side, bin,
    exact_sum(s_here - (s_here + f_here) * p) as gap,
    greatest(exact_sum(s_here * (1 - p) * (1 - p) + f_here * p * p), exact_sum((s_here + f_here) * p * (1 - p))) as variance
  from ranked
  group by pair_id, side, bin
),
sides as materialized (
  from (select pair_id, side, any_value(s) as s, any_value(f) as f, ratio(exact_sum(s_here * failures_below), any_value(s)) as auroc
    from ranked group by pair_id, side)
  join (
    select pair_id, side, exact_sum(abs(gap)) as gaps, 0.8 * exact_sum(sqrt(variance)) as noise
    from bins group by pair_id, side
  ) using (pair_id, side)
),
repeats as materialized (
  select
    pair_id,
    design_effect(sum(n), sum(n * (n - 1))) as inflation,
    greatest(
      inflation,
      design_effect(sum(s_a), sum(s_a * (s_a - 1))), design_effect(sum(n - s_a), sum((n - s_a) * (n - s_a - 1))),
      design_effect(sum(s_b), sum(s_b * (s_b - 1))), design_effect(sum(n - s_b), sum((n - s_b) * (n - s_b - 1)))
    ) as rank_inflation
  from (
    select pair_id, count(*) as n, sum(y_a) as s_a, sum(y_b) as s_b from items where task_id is not null group by pair_id, task_id
    union all
    select pair_id, 1, y_a, y_b from items where task_id is null
  )
  group by pair_id
),
-- Noise cancels between the sides only in bins whose gap has a sure sign. The other bins count as unpaired.
signed as materialized (
  select pair_id, side, bin, variance, if(abs(gap) > z95() * sqrt(variance * inflation), sign(gap), 0) as direction
  from bins join repeats using (pair_id)
),
terms as materialized (
  select
    pair_id, side, score, direction,
    auroc_influence(1, failures_below, auroc, ranked.s, ranked.f) as success_term,
    auroc_influence(0, successes_above, auroc, ranked.s, ranked.f) as failure_term
  from ranked
  join sides using (pair_id, side)
  left join signed using (pair_id, side, bin)
),
summed as (
  select
    items.pair_id,
    any_value(labels) as labels,
    count(*) as n,
    count(p_a + p_b) = count(*) as is_probability,
    bool_or(is_synthetic) as is_synthetic,
    exact_sum(pow(if(y_a = 1, a.success_term, a.failure_term) - if(y_b = 1, b.success_term, b.failure_term), 2)) as auroc_variance,
    mean_of(pow(y_a - p_a, 2)) as loss_a,
    mean_of(pow(y_b - p_b, 2)) as loss_b,
    mean_of(pow(pow(y_a - p_a, 2) - pow(y_b - p_b, 2), 2)) as loss_gap_square,
    exact_sum(pow(a.direction * (y_a - p_a) - b.direction * (y_b - p_b), 2)) as sure_variance
  from items
  join (from terms where side = 'a') as a on a.pair_id = items.pair_id and a.score = score_a
  join (from terms where side = 'b') as b on b.pair_id = items.pair_id and b.score = score_b
  group by items.pair_id
),
unsure as (
  select pair_id, exact_sum(deviation) as unsure_deviation
  from (select pair_id, sqrt(exact_sum(if(direction = 0, variance, 0))) as deviation from signed group by pair_id, side)
  group by pair_id
),
estimated as (
  select
    summed.*,
    n / inflation as n_effective,
    least(a.s, a.f, b.s, b.f) as n_rarer,
    n_rarer / rank_inflation >= min_outcomes() as can_rank,
    a.s / n as success_rate_a,
    b.s / n as success_rate_b,
    a.auroc as auroc_a,
    b.auroc as auroc_b,
    if(n_rarer >= 2, sqrt(auroc_variance * rank_inflation), null) as auroc_difference_se,
    if(is_probability, a.gaps / n, null) as ece_a,
    if(is_probability, b.gaps / n, null) as ece_b,
    z95() * (sqrt(sure_variance) + unsure_deviation) * sqrt(inflation) / n + 3 / n_effective as ece_margin,
    -- Noise only ever pushes an ECE up, so each end allows for that of one side.
    ece_a - ece_b - a.noise * sqrt(inflation) / n - ece_margin as ece_floor,
    ece_a - ece_b + b.noise * sqrt(inflation) / n + ece_margin as ece_ceiling,
    if(is_probability, loss_a, null) as brier_a,
    if(is_probability, loss_b, null) as brier_b
  from summed
  join repeats using (pair_id)
  join unsure using (pair_id)
  join (from sides where side = 'a') as a using (pair_id)
  join (from sides where side = 'b') as b using (pair_id)
)
select
  unnest(labels),
  n,
  n_effective,
  paired_verdict(
    can_rank, auroc_a - auroc_b - z95() * auroc_difference_se, auroc_a - auroc_b + z95() * auroc_difference_se
  ) as ranking_verdict,
  paired_verdict(n_effective >= min_outcomes(), -ece_ceiling, -ece_floor) as calibration_verdict,
  auroc_a,
  auroc_b,
  auroc_a - auroc_b as auroc_difference,
  auroc_difference_se,
  within_one(auroc_difference - z95() * nullif(auroc_difference_se, 0)) as auroc_difference_low,
  within_one(auroc_difference + z95() * nullif(auroc_difference_se, 0)) as auroc_difference_high,
  ece_a,
  ece_b,
  ece_a - ece_b as ece_difference,
  within_one(ece_floor) as ece_difference_low,
  within_one(ece_ceiling) as ece_difference_high,
  brier_a,
  brier_b,
  brier_a - brier_b as brier_difference,
  within_one(mean_difference_bound(brier_difference, loss_gap_square, n_effective, 1, -z95())) as brier_difference_low,
  within_one(mean_difference_bound(brier_difference, loss_gap_square, n_effective, 1, z95())) as brier_difference_high,
  success_rate_a,
  success_rate_b,
  n_rarer,
  is_synthetic
from estimated
order by labels;
comment on macro table paired_figures is 'Ranking and calibration of two sides on common items, with intervals for their differences.';
