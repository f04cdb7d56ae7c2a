-- The success rate of all episodes from a few labels y and a score f on every episode: prediction-powered inference
-- with a tuned weight (Angelopoulos, Duchi and Zrnic 2023, "PPI++"). With n labelled and N other episodes,
--
--   weight   = cov(y, f) / ((1 + n / N) var(f)), held within [0, 1]
--   rate     = weight × mean of f over the N + mean of (y - weight × f) over the n
--   variance = weight² var(f) / N + var(y - weight × f) / n
--
-- Episodes form one stratum if they were open to the same draws, and all have the score or all lack it.

create or replace macro _agresti_coull(rate, n, z) as
  _clamp01((rate * n + z * z / 2 + z * sqrt((rate * n + z * z / 2) * (n - rate * n + z * z / 2) / (n + z * z))) / (n + z * z));

create or replace macro _estimate_strata(slicing, only_source, assume_random) as table
with population as (
  select
    struct_pack(*columns(['task_family'] || slicing::varchar[])) as _labels,
    hash(*columns(['task_family'] || slicing::varchar[])) as _slice,
    episode_id, y, is_synthetic
  from episodes
),
scores as (
  -- A rank has no scale, so it is spread over [0, 1].
  select _slice, episode_id, signal_source, coalesce(
    p, _ratio(score - min(score) over slice, max(score) over slice - min(score) over slice), 0
  ) as f
  from (select episode_id, signal_source, p, score from forecasts where signal_source = coalesce(only_source, signal_source))
  join population using (episode_id)
  window slice as (partition by _slice, signal_source)
),
members as (
  select
    _slice, _labels, sources.signal_source, y, is_synthetic,
    if(assume_random, null, draws) as draws,
    scores.f is not null as has_score,
    coalesce(scores.f, 0) as f,
    if(assume_random, y is not null, coalesce(is_sampled, false)) as is_sampled
  from population
  left join (select distinct _slice, signal_source from scores) as sources using (_slice)
  left join (select * exclude (_slice) from scores) as scores
    on scores.episode_id = population.episode_id and scores.signal_source = sources.signal_source
  left join _sampled_episodes as sampled on sampled.episode_id = population.episode_id
)
select
  _slice,
  signal_source,
  any_value(_labels) as _labels,
  count(*) as n_all,
  count(y) as n_resolved,
  count(*) filter (y = 1) as n_success,
  count(*) filter (is_synthetic) as n_synthetic,
  _exact_sum(f) as sum_f,
  _exact_sum(f * f) as sum_ff,
  list({'y': y, 'f': f}) filter (is_sampled) as sample
from members
group by _slice, signal_source, draws, has_score;

-- A skipped row is left out of the rate. It counts as a failure for the lower bound, and a success for the upper.
create or replace macro _stratum_estimates(strata) as table
with labelled as (
  select stratum, skipped_as, coalesce(y, skipped_as) as y, f
  from (select stratum, unnest(sample, max_depth := 2) from query_table(strata)), (values (null), (0), (1)) as cases(skipped_as)
),
moments as (
  select stratum, skipped_as, count(*) as n, avg(y) as mean_y, _mean_of(f) as mean_f, _mean_of(f * f) as mean_ff, _mean_of(y * f) as mean_yf
  from labelled
  where y is not null
  group by stratum, skipped_as
),
weighted as (
  select
    stratum, skipped_as, n, mean_y,
    n_all - n as n_other,
    _ratio(sum_f - n * mean_f, n_other) as mean_other,
    _ratio(sum_ff - n * mean_ff, n_other) - mean_other * mean_other as var_other,
    _ratio(sum_ff - sum_f * sum_f / n_all, n_all - 1) as var_all,
    mean_yf - mean_y * mean_f as covariance,
    -- A weight tuned on a handful of labels fits their noise.
    if(n >= _min_outcomes() and n_other > 0 and var_all > 1e-12, _clamp01(covariance / ((1 + n / n_other) * var_all)), 0) as weight,
    _clamp01(mean_y + if(weight = 0, 0, weight * (mean_other - mean_f))) as rate,
    greatest(0, mean_y * (1 - mean_y) - 2 * weight * covariance + weight * weight * (mean_ff - mean_f * mean_f)) / n
      + if(weight = 0, 0, weight * weight * var_other / n_other) as variance,
    -- The labels that this is worth. Two imaginary errors keep a score that has not erred yet from seeming perfect.
    n * greatest(1, (n * mean_y * (1 - mean_y) + 2) / (n * n * variance + 2)) as n_worth,
    -- Student's quantile, to first order.
    _z95() + (pow(_z95(), 3) + _z95()) / (4 * n) as t
  from moments
  join query_table(strata) using (stratum)
)
select
  stratum,
  coalesce(any_value(n) filter (skipped_as is null), 0) as n_labels,
  max(n) - n_labels as n_skipped,
  any_value(weight) filter (skipped_as is null) as weight,
  any_value(rate) filter (skipped_as is null) as rate,
  any_value(variance) filter (skipped_as is null) as variance,
  min(_agresti_coull(weighted.rate, n_worth, -t)) as low,
  max(_agresti_coull(weighted.rate, n_worth, t)) as high,
  any_value(mean_y) filter (skipped_as is null) as labels_rate,
  min(_wilson_low(mean_y, n)) as labels_low,
  max(_wilson_high(mean_y, n)) as labels_high
from weighted
group by stratum;

create or replace macro success_estimates_by(slicing := [], signal := null, assume_random := false) as table
with strata as materialized (
  select row_number() over () as stratum, * from _estimate_strata(slicing, signal::varchar, assume_random)
),
-- The strata's distances to their bounds add in squares (Zou and Donner 2008). Without a label from its own sample,
-- a stratum gives the successes that are known, and its unresolved episodes may go either way.
summed as (
  select
    any_value(_labels) as _labels,
    signal_source,
    sum(n_all)::bigint as n_episodes,
    coalesce(sum(n_labels) filter (rate is not null), 0)::bigint as n_labels,
    coalesce(sum(n_skipped), 0)::bigint as n_skipped,
    coalesce(sum(n_resolved) filter (rate is null), 0)::bigint as n_known,
    coalesce(sum(n_all - n_resolved) filter (rate is null), 0)::bigint as n_uncovered,
    coalesce(sum(n_success) filter (rate is null), 0) as known_successes,
    sum(n_all) filter (rate is not null) as n_covered,
    _exact_sum(n_all * rate) as successes,
    sqrt(list_sum(list_sort(list(n_all::double * n_all * variance)))) as se,
    sqrt(list_sum(list_sort(list(pow(n_all * (rate - low), 2))))) as below,
    sqrt(list_sum(list_sort(list(pow(n_all * (high - rate), 2))))) as above,
    _exact_sum(n_all * labels_rate) as labels_successes,
    sqrt(list_sum(list_sort(list(pow(n_all * (labels_rate - labels_low), 2))))) as labels_below,
    sqrt(list_sum(list_sort(list(pow(n_all * (labels_high - labels_rate), 2))))) as labels_above,
    _exact_sum(n_all * weight) as weights,
    sum(n_synthetic) > 0 as is_synthetic
  from strata
  left join _stratum_estimates('strata') using (stratum)
  group by _slice, signal_source
)
select
  unnest(_labels),
  signal_source,
  if(n_labels >= _min_outcomes(), 'measured', 'insufficient_evidence') as evidence,
  n_episodes,
  n_labels,
  (known_successes + successes * (1 + n_uncovered / n_covered)) / n_episodes as success_rate,
  _clamp01((known_successes + coalesce(successes - below, 0)) / n_episodes) as success_rate_low,
  _clamp01((known_successes + coalesce(successes + above, 0) + n_uncovered) / n_episodes) as success_rate_high,
  (known_successes + labels_successes * (1 + n_uncovered / n_covered)) / n_episodes as labels_only_rate,
  _clamp01((known_successes + coalesce(labels_successes - labels_below, 0)) / n_episodes) as labels_only_low,
  _clamp01((known_successes + coalesce(labels_successes + labels_above, 0) + n_uncovered) / n_episodes) as labels_only_high,
  se / n_episodes as success_rate_se,
  weights / n_covered as signal_weight,
  n_skipped,
  n_known,
  n_uncovered,
  is_synthetic
from summed
order by _labels, signal_source;
comment on macro table success_estimates_by is 'success_estimates for any slicing, such as success_estimates_by([''route''], signal := ''judge''). assume_random := true takes every outcome to be from a random sample.';

create or replace view success_estimates as
from success_estimates_by(['model'])
where n_labels > 0
limit if(_has_late_signals(), null, 0);

comment on view success_estimates is 'One row per task family, model and signal source with labels from `sample`: the success rate of all its episodes.';
comment on column success_estimates.signal_source is 'The signal that helps; null where there is none.';
comment on column success_estimates.evidence is 'measured from 30 labels, otherwise insufficient_evidence.';
comment on column success_estimates.n_labels is 'Episodes of the random sample that ended in success or failure.';
comment on column success_estimates.success_rate is 'The prediction-powered estimate for all n_episodes.';
comment on column success_estimates.success_rate_low is 'Lower end of its 95% interval, which holds however poor the signal is.';
comment on column success_estimates.success_rate_high is 'Upper end of that interval.';
comment on column success_estimates.labels_only_rate is 'The estimate without the signal.';
comment on column success_estimates.labels_only_low is 'Lower end of its 95% Wilson interval.';
comment on column success_estimates.labels_only_high is 'Upper end of that interval.';
comment on column success_estimates.success_rate_se is 'The large-sample standard error. With few labels the interval is wider than it suggests.';
comment on column success_estimates.signal_weight is 'How far the signal is used, from 0 to 1.';
comment on column success_estimates.n_skipped is 'Rows of the sample that were passed over or are mixed. The bounds allow for either outcome.';
comment on column success_estimates.n_known is 'Episodes outside the sampled ones whose outcome is known. Each counts only for itself.';
comment on column success_estimates.n_uncovered is 'Unresolved episodes that no label speaks for. The bounds allow for either outcome.';
