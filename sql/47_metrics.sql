-- One row per slice, put together from the families of metrics. DuckDB skips the sums that no selected column needs.

-- within_models is a result of _within_parts, whose parts are models.
create or replace macro _metrics(
  labelled, tallies, slice_rows, within_models, closed := 'left', tolerance := 0.05, bins := 10, has_tasks := true
) as table
with _binned as (from _bins(tallies, closed, bins)),
_aurocs as (from _auroc(tallies)),
_placed as (from _placements(tallies, _aurocs)),
_dependent as (from _dependence(slice_rows, tallies, closed, bins)),
_independent as (from _no_dependence()),
joined as (
  select
    slice_id, labels, is_probability, n_synthetic, n_routes, n, n_success, n_unresolved, n_distinct,
    n + n_unresolved as n_episodes,
    n - coalesce(n_repeats, 0) as n_tasks,
    least(n_success - coalesce(n_success_repeats, 0), n_failure - coalesce(n_failure_repeats, 0)) as n_rarer_tasks,
    _ratio(n_success, n) as success_rate,
    n / coalesce(success_effect, 1) as n_effective,

    brier, brier_second_moment, brier_min, brier_max, n_certain_wrong, log_loss, log_loss_clipped,
    n / coalesce(brier_effect, 1) as n_for_brier,
    _ratio(z_sum, sqrt(z_variance * coalesce(z_effect, 1))) as spiegelhalter_z,
    _ratio(_isotonic_loss(coalesce(points, []), n, n_success), n) as brier_recalibrated,

    mean_confidence, ece, ece_min, ece_max, ce2_debiased, gap_noise, gap_noise_max, counts_by_bin,
    coalesce(ece_effect, 1) as ece_effect,
    _design_effect(n + n_unresolved, episode_pairs) as full_effect,

    auroc,
    sqrt(auroc_variance * coalesce(auroc_effect, 1)) as auroc_se,
    aurc, aurc_trapezoid, augrc,

    n_parts, auroc_within, auroc_within_se, _weak_part(doubtful, auroc) as weak,
    if(is_probability, ece_within, null) as ece_within, ece_max_within, if(is_probability, miscalibrated_part, null) as miscalibrated_model
  -- A rank signal finds no row among the figures that need a probability.
  from (select *, if(is_probability, slice_id, null) as probability_id from query_table(labelled))
  join _outcome_counts(tallies) using (slice_id)
  left join query_table(if(has_tasks, '_dependent', '_independent')) using (slice_id)
  left join query_table(within_models) using (slice_id)
  left join _hull_points(tallies) using (slice_id)
  left join _aurocs using (slice_id)
  left join _delong_variance(_placed) using (slice_id)
  left join _selective_risk(tallies) using (slice_id)
  left join _proper_scores(tallies) as scores on scores.slice_id = probability_id
  left join _calibration(_binned) as calibration on calibration.slice_id = probability_id
),
bounded as (
  select
    *,
    success_rate * (1 - success_rate) as unc,
    _ece_lower_bound(ece * n, gap_noise, n, ece_effect) as ece_low,
    _ece_upper_bound(ece, brier, n / ece_effect) as ece_high,
    -- Nothing shows how unresolved repeats depend on each other, so their share counts as fully dependent.
    ece_effect + greatest(full_effect - ece_effect, 0) * n_unresolved / n_episodes as worst_effect,
    _logit_bound(auroc, auroc_se, -_z95()) as auroc_low,
    _logit_bound(auroc, auroc_se, _z95()) as auroc_high,
    _clamp01(auroc_within - _z95() * auroc_within_se) as within_low,
    _clamp01(auroc_within + _z95() * auroc_within_se) as within_high,
    -- Calibration must be shown within the models too.
    if(miscalibrated_model is null, greatest(ece, ece_within), 1) as cautious_ece,
    if(miscalibrated_model is null, greatest(ece_max, if(is_probability, ece_max_within, null)), 1) as cautious_ece_max
  from joined
),
judged as (
  select
    *,
    _calibration_verdict(n_tasks, ece_low, _ece_upper_bound(cautious_ece, brier, n / ece_effect), tolerance) as verdict,
    _ece_lower_bound(ece_min * n_episodes, gap_noise_max, n_episodes, worst_effect) as worst_low,
    _ece_upper_bound(cautious_ece_max, brier_max, n_episodes / worst_effect) as worst_high,
    case _ranking_verdict(n_rarer_tasks, auroc, auroc_low, auroc_high)
      when 'better_than_chance' then if(n_parts is null or (within_low > 0.5 and weak is null), 'better_than_chance', null)
      when 'inverted' then if(n_parts is null or within_high < 0.5, 'inverted', null)
    end as ranking_finding,
    coalesce(
      _growth_needed(gap_noise * sqrt(ece_effect) / n, ece - tolerance),
      _n_for_ece_upper_bound(tolerance - cautious_ece, brier) * ece_effect / n
    ) as calibration_growth,
    case
      when n_parts is null then _ranking_growth_needed(auroc, auroc_se)
      when weak is null and (auroc - 0.5) * (auroc_within - 0.5) > 1e-12
        then greatest(_ranking_growth_needed(auroc, auroc_se), _growth_needed(_z95() * auroc_within_se, abs(auroc_within - 0.5)))
    end as ranking_growth
  from bounded
)
select
  slice_id,
  unnest(labels),
  n_episodes,
  n,
  n_effective,
  n / n_episodes as outcome_coverage,
  verdict,
  _calibration_verdict(n_tasks, worst_low, worst_high, tolerance) as worst_case_verdict,
  coalesce(ranking_finding, 'insufficient_evidence') as ranking_verdict,
  n_success,
  success_rate,
  _wilson_low(success_rate, n_effective) as wilson_low,
  _wilson_high(success_rate, n_effective) as wilson_high,
  mean_confidence,
  brier,
  _brier_bound(brier, brier_second_moment, n_for_brier, -_z95()) as brier_low,
  _brier_bound(brier, brier_second_moment, n_for_brier, _z95()) as brier_high,
  1 - _ratio(brier, unc) as brier_skill,
  ece,
  ece_low,
  ece_high,
  auroc,
  auroc_se,
  auroc_low,
  auroc_high,
  aurc,
  aurc_trapezoid,
  augrc,
  _clamp01(brier - brier_recalibrated) as mcb,
  _clamp01(unc - brier_recalibrated) as dsc,
  unc,
  n_certain_wrong,
  log_loss,
  log_loss_clipped,
  ce2_debiased,
  spiegelhalter_z,
  n_success / n_episodes as success_rate_min,
  (n_success + n_unresolved) / n_episodes as success_rate_max,
  brier_min,
  brier_max,
  ece_min,
  ece_max,
  if(is_probability, [coalesce(counts_by_bin[bin], 0) for bin in range(bins::bigint)], null) as bin_counts,
  n_distinct,
  if(is_probability, 'probability', 'rank') as kind,
  n_synthetic,
  n_synthetic > 0 as is_synthetic,
  n_tasks,
  if(verdict = 'insufficient_evidence', _n_needed(n, n_tasks, calibration_growth), null) as n_needed,
  if(ranking_finding is null, _n_needed(n, n_rarer_tasks, ranking_growth), null) as ranking_n_needed,
  n_routes,
  coalesce(n_parts, least(n, 1)) as n_models,
  auroc_within as auroc_within_models,
  within_low as auroc_within_models_low,
  within_high as auroc_within_models_high,
  weak.part as weak_model,
  ece_within as ece_within_models,
  miscalibrated_model
from judged
order by labels;

create or replace macro _model_name(model) as coalesce(model::varchar, '(no model)');

create or replace macro metrics(slicing := [], source := 'forecasts', closed := 'left', tolerance := 0.05, bins := 10) as table
with _labelled as (from _slices(slicing, source)),
_rows as not materialized (from _slice_rows(slicing, source)),
_tallied as (from _tallies(_rows)),
_with_models as not materialized (from _with_route_and_model(source)),
_by_model as not materialized (
  select slice_id, task_id, score, y, hash(model_family, model) as part_key, _model_name(model) as part from _sliced(slicing, _with_models)
),
_pools as (from _within_rows(_by_model, 0.5, closed, tolerance)),
_none as (from _no_pools()),
_within as (from query_table(if('model' in slicing::varchar[], '_none', '_pools'))),
_ten_bins as (from _metrics(_labelled, _tallied, _rows, _within, closed, tolerance)),
_other_bins as (
  select other.* replace (ten.verdict as verdict, ten.worst_case_verdict as worst_case_verdict, ten.n_needed as n_needed)
  from _metrics(_labelled, _tallied, _rows, _within, closed, tolerance, bins) as other positional join _ten_bins as ten
)
select * exclude (slice_id) from query_table(if(bins = 10, '_ten_bins', '_other_bins'));
comment on macro table metrics is 'Calibration and ranking per task family, signal source and the columns in slicing, such as metrics([''route'']). source names a table shaped like forecasts. bins changes the ECE columns, but verdicts always use ten.';

-- kept stage, by slice
create or replace view _model_metrics as
with _tallied as (from _model_tallies), _none as (from _no_pools())
from _metrics('_model_slices', if(_is_staged(), '_model_tallies', '_tallied'), '_model_rows', _none, has_tasks := _has_tasks());

-- The same as metrics(slicing) for a slicing that is coarser than the models, but from their tallies.
create or replace macro _pooled_metrics(slicing) as table
with _labelled as (from _slices(slicing, '_model_labels', n_forecasts := n_forecasts)),
_models as materialized (
  select distinct slice_id as pool_id, hash(task_family, signal_source, model_family, model) as slice_id, _model_name(model) as part
  from _sliced(slicing, '_model_labels')
),
_by_model as (from _model_tallies),
_tallied as (from _pooled_tallies(_models, _by_model, _is_small_store())),
_rows as not materialized (select pool_id as slice_id, task_id, score, y from _model_rows join _models using (slice_id)),
_within as (from _within_parts(_models, _by_model, '_model_rows', 0.5, has_tasks := _has_tasks()))
select * exclude (slice_id) from _metrics(_labelled, _tallied, _rows, _within, has_tasks := _has_tasks());

-- kept stage
create or replace view _source_metrics as from _pooled_metrics([]);

-- kept stage
create or replace view _family_metrics as from _pooled_metrics(['model_family']);

create or replace view metrics_by_source as from _source_metrics;
create or replace view metrics_by_model_family as from _family_metrics;
create or replace view metrics_by_model as
select * exclude (slice_id) from _model_metrics order by task_family, signal_source, model_family, model;

comment on view metrics_by_source is 'One row per task family and signal source. Figures describe the resolved episodes.';
comment on view metrics_by_model_family is 'One row per task family, signal source and model family.';
comment on view metrics_by_model is 'One row per task family, signal source and model.';
comment on column metrics_by_source.n_episodes is 'Episodes with a forecast from this source, resolved or not.';
comment on column metrics_by_source.n is 'Those that ended in success or failure, and so are scored.';
comment on column metrics_by_source.n_effective is 'How many independent outcomes would tell as much about the success rate. It is n without repeats.';
comment on column metrics_by_source.outcome_coverage is 'n / n_episodes.';
comment on column metrics_by_source.verdict is 'Calibration of the resolved episodes: miscalibrated, calibrated_within_tolerance (ECE below 0.05) or insufficient_evidence. Where models are pooled, a pass must also hold within them.';
comment on column metrics_by_source.worst_case_verdict is 'The verdict that holds however the unresolved episodes turn out.';
comment on column metrics_by_source.ranking_verdict is 'better_than_chance, inverted or insufficient_evidence. It needs a success in 30 tasks, and a failure in 30. Where models are pooled, it must also hold within them.';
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
comment on column metrics_by_source.auroc_se is 'DeLong standard error of auroc, clustered by task. 0 means perfect separation or a constant signal, not certainty.';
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
comment on column metrics_by_source.n_tasks is 'Distinct tasks among the scored episodes; a verdict needs 30. An episode without a task_id is a task of its own.';
comment on column metrics_by_source.n_needed is 'Beside insufficient_evidence: the n, from further tasks like these, that would settle verdict if the figures held. Null where none would.';
comment on column metrics_by_source.ranking_n_needed is 'The same for ranking_verdict.';
comment on column metrics_by_source.n_routes is 'Distinct routes pooled in this row. Slice by route to keep them apart.';
comment on column metrics_by_source.n_models is 'Models with a scored episode in this row. The next six columns are null unless there are several.';
comment on column metrics_by_source.auroc_within_models is 'The AUROC when a success is compared only with failures of the same model.';
comment on column metrics_by_source.auroc_within_models_low is 'Lower end of its 95% interval, from its spread under chance.';
comment on column metrics_by_source.auroc_within_models_high is 'Upper end of that interval.';
comment on column metrics_by_source.weak_model is 'A model that is shown to rank worse than the pooled row, and is not shown to beat chance.';
comment on column metrics_by_source.ece_within_models is 'The mean of the models'' own ECE over ten bins, weighted by their n.';
comment on column metrics_by_source.miscalibrated_model is 'A model that is shown to be miscalibrated by itself.';
