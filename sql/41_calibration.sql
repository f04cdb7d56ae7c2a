-- Can p be taken at face value? With gap the sum of y - p in a bin, and rate the bin's success rate:
--
--   ECE          = Σ over bins |gap| / n                                                      Naeini et al. 2015
--   debiased CE² = Σ over bins n_bin ((gap / n_bin)² - rate (1 - rate) / (n_bin - 1)) / n     Kumar et al. 2019
--
-- The bounds on the true ECE are this project's own, and are checked by simulation.

-- The bin, from 0, of a probability among equal bins. They are closed on the left unless closed := 'right'.
-- Integer arithmetic: floor(0.3 / 0.1) is 2.
create or replace macro _bin_of(p, closed := 'left', bins := 10) as
  case
    when not bins between 1 and 1000 or bins % 1 <> 0 then error('bins must be a whole number from 1 to 1000')
    when closed = 'left' then if(p = 1, bins - 1, round(p * 1e12)::bigint * bins::bigint // 1000000000000)
    when closed = 'right' then if(p = 0, 0, (round(p * 1e12)::bigint * bins::bigint - 1) // 1000000000000)
    else error('closed must be ''left'' or ''right''')
  end::integer;

create or replace macro _bins(tallies, closed := 'left', bins := 10) as table
with probabilities as (
  select slice_id, _as_probability(score) as p, n_success, n_failure, n_unresolved from query_table(tallies)
),
terms as (
  select
    slice_id, _bin_of(p, closed, bins) as bin, n_success, n_failure, n_unresolved,
    (n_success + n_failure) * p as sum_p,
    n_unresolved * p as unresolved_p,
    n_success * _squared_error(p, 1) + n_failure * _squared_error(p, 0) as squared_errors,
    (n_success + n_failure) * p * (1 - p) as binomial_variance,
    n_unresolved * greatest(_squared_error(p, 0), _squared_error(p, 1)) as unresolved_squared_errors,
    n_unresolved * p * (1 - p) as unresolved_variance
  from probabilities
),
summed as (
  select
    slice_id,
    bin,
    sum(n_success + n_failure)::bigint as n,
    sum(n_success)::bigint as n_success,
    sum(n_unresolved)::bigint as n_unresolved,
    _quick_sum(columns('_p$|_errors$|_variance$'))
  from terms
  group by slice_id, bin
)
select
  slice_id, bin, n, n_success, n_unresolved, sum_p,
  n_success - sum_p as gap,
  greatest(squared_errors, binomial_variance) as gap_variance,
  -- If every unresolved episode failed, or succeeded.
  gap - unresolved_p as gap_min,
  gap - unresolved_p + n_unresolved as gap_max,
  greatest(squared_errors + unresolved_squared_errors, binomial_variance + unresolved_variance) as gap_variance_max
from summed;

-- A normal error has a mean size of 0.8 standard deviations.
create or replace macro _ece_bias(bin_variance) as 0.8 * _exact_sum(sqrt(bin_variance));

-- Over bins: the absolute gap that chance alone would give, with a margin.
create or replace macro _ece_noise(bin_variance) as _ece_bias(bin_variance) + 1.2 * sqrt(_exact_sum(bin_variance));

create or replace macro _calibration(binned) as table
with terms as (
  select
    slice_id, bin, n, n_unresolved, sum_p, gap_variance, gap_variance_max,
    abs(gap) as gap_size,
    greatest(gap_min, -gap_max, 0) as gap_size_min,
    greatest(abs(gap_min), abs(gap_max)) as gap_size_max,
    if(n >= 2, (gap * gap - n_success * (n - n_success) / (n - 1)) / n, 0) as debiased_square
  from query_table(binned)
)
select
  slice_id,
  _ratio(_exact_sum(sum_p), sum(n)) as mean_confidence,
  _ratio(_exact_sum(gap_size), sum(n)) as ece,
  _exact_sum(gap_size_min) / sum(n + n_unresolved) as ece_min,
  _exact_sum(gap_size_max) / sum(n + n_unresolved) as ece_max,
  _ratio(_exact_sum(debiased_square), sum(n)) as ce2_debiased,
  _ece_bias(gap_variance) as gap_bias,
  _ece_noise(gap_variance) as gap_noise,
  _ece_noise(gap_variance_max) as gap_noise_max,
  map_from_entries(list((bin, n)) filter (bin is not null)) as counts_by_bin
from terms
group by slice_id;

-- An approximate one-sided 95% lower bound on the true ECE.
create or replace macro _ece_lower_bound(gaps, noise, n, inflation) as _clamp01(_ratio(gaps - noise * sqrt(inflation), n));

-- An approximate one-sided 95% upper bound on the true ECE.
create or replace macro _ece_upper_bound(ece, brier, n) as _clamp01(ece + 1.645 * sqrt(_ratio(brier, n)) + _ratio(3, n));

-- _ece_upper_bound solved for the n at which it lies `room` above ece.
create or replace macro _n_for_ece_upper_bound(room, brier) as
  if(room > 1e-12, pow((sqrt(1.645 * 1.645 * brier + 12 * room) + 1.645 * sqrt(brier)) / (2 * room), 2), null);

-- The verdict that bounds on the ECE allow.
create or replace macro _calibration_verdict(n, low, high, tolerance) as
  case
    when n < _min_outcomes() then 'insufficient_evidence'
    when low > tolerance then 'miscalibrated'
    when high < tolerance then 'calibrated_within_tolerance'
    else 'insufficient_evidence'
  end;
