-- What is the error rate if only the k surest of n answers are kept? With errors(k) the failures among them:
--
--   risk(k) = errors(k) / k, at coverage k / n       El-Yaniv and Wiener 2010
--   AURC    = mean over k of risk(k)                 Geifman et al. 2019
--   AUGRC   = area under errors(k) / n               Traub et al. 2024
--
-- Within a tie, errors(k) grows in a straight line: that is the mean over every order of the tied answers.

-- The sum of 1/j for j from 1 to n.
-- Exact up to 20; beyond that the series is good to 1e-15.
create or replace macro _harmonic(n) as
  case
    when n <= 20 then list_transform(range(21), lambda k: coalesce(list_sum([1 / j for j in range(1, k + 1)]), 0))[n + 1]
    else ln(n) + 0.5772156649015329 + 0.5 / n
      - (1 / 12 - (1 / 120 - (1 / 252 - 1 / 240 / n / n) / n / n) / n / n) / n / n
  end;

create or replace macro _selective_risk(tallies) as table
with ties as (
  select
    slice_id,
    n_success + n_failure as n_tied,
    n_failure as errors_tied,
    n_success_above + n_failure_above as n_above,
    n_failure_above as errors_above,
    (errors_above + errors_tied) / (n_above + n_tied) as risk
  from query_table(tallies)
  where n_success + n_failure > 0
),
terms as (
  select
    slice_id,
    n_tied,
    -- Σ for j from 1 to n_tied of (errors_above + j errors_tied / n_tied) / (n_above + j)
    if(n_tied = 1, risk,
      errors_tied + (errors_above - n_above * errors_tied / n_tied) * (_harmonic(n_above + n_tied) - _harmonic(n_above))) as risks,
    n_tied * (risk + if(n_above = 0, risk, errors_above / n_above)) / 2 as trapezoid,
    n_tied * (2 * errors_above + errors_tied) as doubled_errors
  from ties
)
select
  slice_id,
  _quick_sum(risks) / sum(n_tied) as aurc,
  _quick_sum(trapezoid) / sum(n_tied) as aurc_trapezoid,
  sum(doubled_errors) / (2 * sum(n_tied) * sum(n_tied)) as augrc
from terms
group by slice_id;

create or replace macro _risk_coverage(labelled, tallies) as table
with cuts as (
  select
    slice_id, score, n_success, n_failure, n_success_above, n_failure_above,
    sum(n_unresolved::double) over (partition by slice_id order by score desc rows unbounded preceding) as n_unresolved_kept
  from query_table(tallies)
)
select
  unnest(labels),
  score as threshold,
  n_success_above + n_failure_above + cuts.n_success + cuts.n_failure as n_kept,
  n_failure_above + cuts.n_failure as n_errors,
  n_kept / whole.n as coverage,
  n_errors / n_kept as risk,
  (n_kept + n_unresolved_kept) / (whole.n + whole.n_unresolved) as episode_coverage
from cuts
join _outcome_counts(tallies) as whole using (slice_id)
join query_table(labelled) using (slice_id)
where cuts.n_success + cuts.n_failure > 0
order by labels, threshold desc;

create or replace macro risk_coverage_by(slicing := [], source := 'forecasts') as table
with _labelled as (from _slices(slicing, source)), _rows as (from _slice_rows(slicing, source)), _tallied as (from _tallies(_rows))
from _risk_coverage(_labelled, _tallied);
comment on macro table risk_coverage_by is 'risk_coverage for any slicing; the arguments are those of metrics().';

create or replace view risk_coverage as
with _tallied as (from _model_tallies) from _risk_coverage('_model_slices', _tallied);

comment on view risk_coverage is 'One row per task family, signal source, model and distinct score. It describes the resolved episodes and guarantees nothing.';
comment on column risk_coverage.threshold is 'Episodes with at least this score are kept.';
comment on column risk_coverage.n_kept is 'Scored episodes kept.';
comment on column risk_coverage.n_errors is 'Failures among them.';
comment on column risk_coverage.coverage is 'n_kept as a share of the scored episodes.';
comment on column risk_coverage.risk is 'n_errors / n_kept.';
comment on column risk_coverage.episode_coverage is 'The share of all episodes, resolved or not, that is kept. thresholds.coverage is this figure.';
