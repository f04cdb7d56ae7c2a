-- Scores of single forecasts p against outcomes y, which mix calibration and ranking.
--
--   Brier score = mean (y - p)²                                      Brier 1950
--   log loss    = mean -ln(probability given to what happened)       Good 1952
--   z           = Σ (y - p)(1 - 2p) / sqrt(Σ (1 - 2p)² p (1 - p))    Spiegelhalter 1986

-- Keeps a rank score out of logarithms and bins.
create or replace macro _as_probability(score) as if(score between 0 and 1, score, null);

create or replace macro _squared_error(p, y) as (y - p) * (y - p);

create or replace macro _z_term(p, y) as (y - p) * (1 - 2 * p);

create or replace macro _proper_scores(tallies) as table
with probabilities as (
  select
    slice_id, n_success, n_failure, n_unresolved,
    _as_probability(score) as p, _squared_error(p, 1) as loss_if_success, _squared_error(p, 0) as loss_if_failure
  from query_table(tallies)
),
terms as (
  select
    slice_id, p, n_success, n_failure, n_unresolved,
    n_success * loss_if_success + n_failure * loss_if_failure as squared_errors,
    n_success * loss_if_success * loss_if_success + n_failure * loss_if_failure * loss_if_failure as fourth_powers,
    n_unresolved * least(loss_if_success, loss_if_failure) as unresolved_at_best,
    n_unresolved * greatest(loss_if_success, loss_if_failure) as unresolved_at_worst,
    if(p > 0 and p < 1, -n_success * ln(p) - n_failure * ln(1 - p), 0) as finite_log_losses,
    n_success * _z_term(p, 1) + n_failure * _z_term(p, 0) as z_term,
    (n_success + n_failure) * (1 - 2 * p) * (1 - 2 * p) * p * (1 - p) as z_variance
  from probabilities
),
summed as (
  select
    slice_id,
    sum(n_success + n_failure) as n,
    sum(n_success + n_failure + n_unresolved) as n_episodes,
    sum(case p when 0 then n_success when 1 then n_failure else 0 end)::bigint as n_certain_wrong,
    sum(case p when 0 then n_failure when 1 then n_success else 0 end)::bigint as n_certain_right,
    _quick_sum(squared_errors) as squared_errors,
    _quick_sum(fourth_powers) as fourth_powers,
    _quick_sum(unresolved_at_best) as unresolved_at_best,
    _quick_sum(unresolved_at_worst) as unresolved_at_worst,
    _quick_sum(finite_log_losses) as finite_log_losses,
    _quick_sum(z_term) as z_sum,
    _exact_sum(z_variance) as z_variance
  from terms
  group by slice_id
)
select
  slice_id,
  _ratio(squared_errors, n) as brier,
  _ratio(fourth_powers, n) as brier_second_moment,
  (squared_errors + unresolved_at_best) / n_episodes as brier_min,
  (squared_errors + unresolved_at_worst) / n_episodes as brier_max,
  n_certain_wrong,
  n_certain_right,
  finite_log_losses,
  if(n_certain_wrong = 0, _ratio(finite_log_losses, n), null) as log_loss,
  _ratio(finite_log_losses + n_certain_wrong * 52 * ln(2) + n_certain_right * pow(2, -52), n) as log_loss_clipped,
  z_sum,
  z_variance
from summed;

-- Two imaginary losses of 0 and two of 1 keep the interval honest in a small slice.
create or replace macro _brier_bound(brier, second_moment, n, z) as
  _clamp01((brier * n + 2 + z * sqrt(second_moment * n + 2 - pow(brier * n + 2, 2) / (n + 4))) / (n + 4));
