-- Macros that were released, and that nothing in sql/ needs any more. They stay for the queries that call them.

create or replace macro slices(slicing, source) as table
select slice_id, labels, is_probability, n_synthetic from _slices(slicing, source);
comment on macro table slices is 'One row per slice, with its labels.';

create or replace macro tallies(slicing, source) as table
with _rows as (select slice_id, score, y from sliced(slicing, source))
select slice_id, score, _as_probability(score) as p, n_success as s, n_failure as f, n_unresolved as u,
  n_success_above as s_before, n_failure_above as f_before
from _tallies(_rows);
comment on macro table tallies is 'Per slice and distinct score: successes s, failures f, unresolved u, and the s and f at higher scores.';

create or replace macro repeated_pairs(slicing, source) as table
with _rows as (select slice_id, task_id, y from sliced(slicing, source))
select slice_id, columns('_pairs$') from _repeat_counts(_rows);
comment on macro table repeated_pairs is 'Per slice, the ordered pairs of forecasts that share a task.';

create or replace macro slice_sums(slicing, source, closed) as table
with _rows as (select slice_id, score, y from sliced(slicing, source)),
_tallied as (from _tallies(_rows)),
_binned as (from _bins(_tallied, closed)),
_ranks as (
  select
    slice_id,
    sum(n_failure * (2 * n_success_above + n_success)) as failure_ranks,
    sum(n_failure::hugeint * (2 * n_success_above + n_success) * (2 * n_success_above + n_success)) as failure_ranks_squared,
    sum(n_success * (2 * n_failure_above + n_failure)) as success_ranks,
    sum(n_success::hugeint * (2 * n_failure_above + n_failure) * (2 * n_failure_above + n_failure)) as success_ranks_squared,
    coalesce(list({'x': n_success_above + n_failure_above + n_success + n_failure, 'y': n_success_above + n_success})
      filter (n_success > 0), []) as points
  from _tallied
  group by slice_id
)
select
  slice_id, n, n_success as s, n_failure as f, n_unresolved as u, n_distinct, counts_by_bin,
  coalesce(mean_confidence * n, 0) as sum_p, coalesce(brier * n, 0) as loss, coalesce(brier_second_moment * n, 0) as loss_squared,
  brier_min * (n + u) as loss_min, brier_max * (n + u) as loss_max, n_certain_wrong, n_certain_right,
  finite_log_losses as surprise, z_sum as spiegelhalter_sum, z_variance as spiegelhalter_variance,
  coalesce(ece * n, 0) as gaps, ece_min * (n + u) as gaps_min, ece_max * (n + u) as gaps_max,
  coalesce(ce2_debiased * n, 0) as gaps_debiased, gap_noise as noise, gap_noise_max as noise_all,
  _ranks.* exclude (slice_id, points), aurc * n as risk_area, aurc_trapezoid * n as risk_trapezoids,
  success_ranks + f::hugeint * f as generalized_risk_area, points
from _outcome_counts(_tallied)
join _proper_scores(_tallied) using (slice_id)
join _calibration(_binned) using (slice_id)
join _ranks using (slice_id)
left join _selective_risk(_tallied) using (slice_id);
comment on macro table slice_sums is 'Per slice, the sums behind the figures of metrics().';

create or replace macro mean_rank_variance(n, ranks, ranks_squared, n_other) as
  ratio(n * ranks_squared - ranks * ranks, 4::double * n_other * n_other * n * n * (n - 1));
comment on macro mean_rank_variance is 'One class''s share of the DeLong variance, from its doubled ranks.';

create or replace macro auroc_influence(y, outranked, auroc, s, f) as
  ratio(outranked - auroc, sqrt(if(y = 1, s * (s - 1), f * (f - 1))));
comment on macro auroc_influence is 'An item''s DeLong term, from the share of the other class that it is correctly ranked against.';

create or replace macro paired_figures(source) as table
with _given as materialized (select hash(labels) as slice_id, row_number() over () as item, * from query_table(source)),
_sides as (
  select slice_id, item, 'a' as side, task_id, score_a as score, p_a is not null as has_p, y_a as y, is_synthetic from _given
  union all
  select slice_id, item, 'b', task_id, score_b, p_b is not null, y_b, is_synthetic from _given
)
select unnest(labels), figures.* exclude (slice_id, side_a, side_b)
from _paired(_sides, 'a', 'b') as figures
join (select slice_id, any_value(labels) as labels from _given group by slice_id) using (slice_id)
order by labels;
comment on macro table paired_figures is 'Ranking and calibration of two sides on common items, from rows of labels, task_id, is_synthetic, score_a, p_a, y_a, score_b, p_b and y_b.';
