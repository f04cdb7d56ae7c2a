-- Calibration and ranking, defined once for any slicing.

create or replace macro ece_lower_bound(gaps, noise, n, inflation) as clamp01(ratio(gaps - noise * sqrt(inflation), n));
comment on macro ece_lower_bound is 'An approximate one-sided 95% lower bound on the true ECE.';

create or replace macro ece_upper_bound(ece, brier, n) as clamp01(ece + 1.645 * sqrt(ratio(brier, n)) + ratio(3, n));
comment on macro ece_upper_bound is 'An approximate one-sided 95% upper bound on the true ECE.';

create or replace macro calibration_verdict(n, low, high, tolerance) as
  case
    when n < min_outcomes() then 'insufficient_evidence'
    when low > tolerance then 'miscalibrated'
    when high < tolerance then 'calibrated_within_tolerance'
    else 'insufficient_evidence'
  end;
comment on macro calibration_verdict is 'The verdict that bounds on the ECE allow.';

create or replace macro mean_rank_variance(n, ranks, ranks_squared, n_other) as
  ratio(n * ranks_squared - ranks * ranks, 4::double * n_other * n_other * n * n * (n - 1));
comment on macro mean_rank_variance is 'One class''s share of the DeLong variance, from its doubled ranks.';

create or replace macro logit_bound(share, se, z) as
  if(se > 0, 1 / (1 + ratio(1 - share, share) * exp(-z * ratio(se, share * (1 - share)))), null);
comment on macro logit_bound is 'One end of an interval for a share, taken on the logit scale; null when se is 0.';

create or replace macro metrics(
  slicing := [], source := 'forecasts', closed := 'left', tolerance := 0.05, label_source := null
) as table
with summed as (
  select
    *,
    if(is_probability, n, 0) as n_calibrated, -- a divisor of 0 nulls every calibration figure of a rank signal
    if(is_probability, n + u, 0) as n_bounded,
    design_effect(n, scored_pairs) as inflation,
    design_effect(n + u, episode_pairs) as inflation_all,
    design_effect(s, success_pairs) as inflation_s,
    design_effect(f, failure_pairs) as inflation_f
  from slices(slicing, coalesce(label_source, source))
  left join slice_sums(slicing, source, closed) using (slice_id)
  left join repeated_pairs(slicing, source) using (slice_id)
),
estimated as (
  select
    *,
    n / inflation as n_effective,
    ratio(s, n) as success_rate,
    ratio(loss, n_calibrated) as brier,
    ratio(gaps, n_calibrated) as ece,
    ratio(loss_max, n_bounded) as brier_max,
    ratio(gaps_max, n_bounded) as ece_max,
    ratio(isotonic_loss(points, n, s), n) as brier_recalibrated,
    ratio(failure_ranks, 2 * s * f) as auroc,
    sqrt(
      greatest(inflation, inflation_s, inflation_f) * (
        mean_rank_variance(f, failure_ranks, failure_ranks_squared, s)
          + mean_rank_variance(s, success_ranks, success_ranks_squared, f)
      )
    ) as auroc_se
  from summed
),
bounded as (
  select
    *,
    success_rate * (1 - success_rate) as unc,
    -- Two imaginary losses of 0 and two of 1 keep the interval honest in a small slice.
    (brier * n_effective + 2) / (n_effective + 4) as brier_centre,
    (loss_squared / inflation + 2) / (n_effective + 4) as brier_second_moment,
    ece_lower_bound(gaps, noise, n_calibrated, inflation) as ece_low,
    ece_upper_bound(ece, brier, n_effective) as ece_high,
    logit_bound(auroc, auroc_se, -z95()) as auroc_low,
    logit_bound(auroc, auroc_se, z95()) as auroc_high
  from estimated
)
select
  unnest(labels),
  n + u as n_episodes,
  n,
  n_effective,
  ratio(n, n + u) as outcome_coverage,
  calibration_verdict(n_effective, ece_low, ece_high, tolerance) as verdict,
  calibration_verdict(
    n_effective,
    ece_lower_bound(gaps_min, noise_all, n_bounded, inflation_all),
    ece_upper_bound(ece_max, brier_max, n_bounded / inflation_all),
    tolerance
  ) as worst_case_verdict,
  case
    when least(s / inflation_s, f / inflation_f, n_effective) < min_outcomes() then 'insufficient_evidence'
    when auroc_low > 0.5 or auroc = 1 then 'better_than_chance'
    when auroc_high < 0.5 or auroc = 0 then 'inverted'
    else 'insufficient_evidence'
  end as ranking_verdict,
  s as n_success,
  success_rate,
  wilson_low(success_rate, n_effective) as wilson_low,
  wilson_high(success_rate, n_effective) as wilson_high,
  ratio(sum_p, n_calibrated) as mean_confidence,
  brier,
  clamp01(brier_centre - z95() * sqrt((brier_second_moment - pow(brier_centre, 2)) / (n_effective + 4))) as brier_low,
  clamp01(brier_centre + z95() * sqrt((brier_second_moment - pow(brier_centre, 2)) / (n_effective + 4))) as brier_high,
  1 - ratio(brier, unc) as brier_skill,
  ece,
  ece_low,
  ece_high,
  auroc,
  auroc_se,
  auroc_low,
  auroc_high,
  ratio(risk_area, n) as aurc,
  ratio(risk_trapezoids, n) as aurc_trapezoid,
  ratio(generalized_risk_area, 2 * n * n) as augrc,
  clamp01(brier - brier_recalibrated) as mcb,
  clamp01(unc - brier_recalibrated) as dsc,
  unc,
  if(is_probability, n_certain_wrong, null) as n_certain_wrong,
  if(n_certain_wrong = 0, ratio(surprise, n_calibrated), null) as log_loss,
  ratio(surprise + n_certain_wrong * 52 * ln(2) + n_certain_right * pow(2, -52), n_calibrated) as log_loss_clipped,
  ratio(gaps_debiased, n_calibrated) as ce2_debiased,
  if(is_probability, ratio(spiegelhalter_sum, sqrt(spiegelhalter_variance * inflation)), null) as spiegelhalter_z,
  ratio(s, n + u) as success_rate_min,
  ratio(s + u, n + u) as success_rate_max,
  ratio(loss_min, n_bounded) as brier_min,
  brier_max,
  ratio(gaps_min, n_bounded) as ece_min,
  ece_max,
  if(is_probability, [coalesce(counts_by_bin[bin], 0) for bin in range(10)], null) as bin_counts,
  n_distinct,
  if(is_probability, 'probability', 'rank') as kind,
  n_synthetic,
  n_synthetic > 0 as is_synthetic
from bounded
order by labels;
comment on macro table metrics is 'Calibration and ranking per task family, signal source and the columns in slicing, such as metrics([''route'']). source names a table shaped like forecasts.';

-- These labels do not depend on outcomes, so they are read without the join that late outcomes need.
create or replace view metrics_by_source as from metrics([], label_source := 'stored_forecasts');
create or replace view metrics_by_model_family as from metrics(['model_family'], label_source := 'stored_forecasts');
create or replace view metrics_by_model as from metrics(['model_family', 'model'], label_source := 'stored_forecasts');

comment on view metrics_by_source is 'One row per task family and signal source. Figures describe the resolved episodes.';
comment on view metrics_by_model_family is 'One row per task family, signal source and model family.';
comment on view metrics_by_model is 'One row per task family, signal source and model.';
comment on column metrics_by_source.n_episodes is 'Episodes with a forecast from this source, resolved or not.';
comment on column metrics_by_source.n is 'Those that ended in success or failure, and so are scored.';
comment on column metrics_by_source.n_effective is 'n after counting repeats of one task as fully dependent. It drives intervals and verdicts.';
comment on column metrics_by_source.outcome_coverage is 'n / n_episodes.';
comment on column metrics_by_source.verdict is 'Calibration of the resolved episodes: miscalibrated, calibrated_within_tolerance (ECE below 0.05) or insufficient_evidence.';
comment on column metrics_by_source.worst_case_verdict is 'The verdict that holds however the unresolved episodes turn out.';
comment on column metrics_by_source.ranking_verdict is 'better_than_chance, inverted or insufficient_evidence. It needs 30 independent outcomes of the rarer class.';
comment on column metrics_by_source.n_success is 'Scored episodes that succeeded.';
comment on column metrics_by_source.success_rate is 'n_success / n.';
comment on column metrics_by_source.wilson_low is 'Lower end of the 95% Wilson interval of success_rate.';
comment on column metrics_by_source.wilson_high is 'Upper end of the 95% Wilson interval of success_rate.';
comment on column metrics_by_source.mean_confidence is 'Mean p of the scored episodes. Above success_rate is overconfidence.';
comment on column metrics_by_source.brier is 'Mean of (y - p)². Lower is better; always forecasting 0.5 scores 0.25.';
comment on column metrics_by_source.brier_low is 'Lower end of the 95% interval of brier.';
comment on column metrics_by_source.brier_high is 'Upper end of the 95% interval of brier.';
comment on column metrics_by_source.brier_skill is '1 - brier / unc. Below 0 is worse than always forecasting the slice''s success rate.';
comment on column metrics_by_source.ece is 'Expected calibration error over ten bins. Noise inflates it: judge by the bounds.';
comment on column metrics_by_source.ece_low is 'One-sided 95% lower bound on the true ECE.';
comment on column metrics_by_source.ece_high is 'One-sided 95% upper bound on the true ECE.';
comment on column metrics_by_source.auroc is 'Chance that a success has a higher score than a failure; a tie counts half. Null with one class.';
comment on column metrics_by_source.auroc_se is 'DeLong standard error of auroc. 0 means perfect separation or a constant signal, not certainty.';
comment on column metrics_by_source.auroc_low is 'Lower end of the 95% interval of auroc, on the logit scale. Null when auroc_se is 0.';
comment on column metrics_by_source.auroc_high is 'Upper end of that interval.';
comment on column metrics_by_source.aurc is 'Area under the risk-coverage curve, averaged over every order of ties. Lower is better.';
comment on column metrics_by_source.aurc_trapezoid is 'The same area by straight lines, to compare with fd-shifts.';
comment on column metrics_by_source.augrc is 'Area under the generalized risk-coverage curve. Lower is better.';
comment on column metrics_by_source.mcb is 'Miscalibration: the part of brier that isotonic recalibration removes. brier = mcb - dsc + unc.';
comment on column metrics_by_source.dsc is 'Discrimination: what the recalibrated signal gains over the success rate.';
comment on column metrics_by_source.unc is 'Uncertainty: the Brier score of always forecasting the success rate.';
comment on column metrics_by_source.n_certain_wrong is 'Forecasts of exactly 0 or 1 that were wrong.';
comment on column metrics_by_source.log_loss is 'Mean of -ln(probability given to what happened). Null when n_certain_wrong is above 0.';
comment on column metrics_by_source.log_loss_clipped is 'log_loss with probabilities held within [2^-52, 1 - 2^-52].';
comment on column metrics_by_source.ce2_debiased is 'Squared calibration error with the sampling noise removed. It can be negative.';
comment on column metrics_by_source.spiegelhalter_z is 'Spiegelhalter''s calibration statistic; about standard normal when calibrated.';
comment on column metrics_by_source.success_rate_min is 'The success rate of all episodes if every unresolved one failed.';
comment on column metrics_by_source.success_rate_max is 'The success rate of all episodes if every unresolved one succeeded.';
comment on column metrics_by_source.brier_min is 'The lowest Brier score that the unresolved episodes allow.';
comment on column metrics_by_source.brier_max is 'The highest Brier score that the unresolved episodes allow.';
comment on column metrics_by_source.ece_min is 'A lower bound on ECE however the unresolved episodes turn out.';
comment on column metrics_by_source.ece_max is 'An upper bound on ECE however the unresolved episodes turn out.';
comment on column metrics_by_source.bin_counts is 'Scored episodes in each of the ten bins.';
comment on column metrics_by_source.n_distinct is 'Distinct scores among the scored episodes. 1 is a constant signal.';
comment on column metrics_by_source.kind is 'probability, or rank when calibration does not apply.';
comment on column metrics_by_source.n_synthetic is 'Episodes that are simulated or from a benchmark.';
comment on column metrics_by_source.is_synthetic is 'Whether any episode of the slice is synthetic.';
