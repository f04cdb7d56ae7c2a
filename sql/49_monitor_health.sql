-- Whether a source says anything at all, before asking whether what it says is right.

create or replace view monitor_health as
with families as (
  select
    task_family,
    count(*) as n_episodes,
    count(y) as n_resolved,
    count(*) filter (knowledge_boundary in ('monitor_dark', 'unknown')) as n_unguarded,
    bool_or(is_synthetic) as is_synthetic
  from episodes
  group by task_family
),
sources as (
  select
    task_family,
    signal_source,
    count(*) as n_forecasts,
    count(y) as n,
    count(*) filter (knowledge_boundary = 'unknown') as n_lit_by_forecast,
    min(score) = max(score) as is_one_value
  from forecasts
  group by task_family, signal_source
),
spreads as (
  select
    task_family,
    source as signal_source,
    count(*) as n_repeated,
    _ratio(_exact_sum(spread), count(*)) as mean_spread,
    _ratio(count(*) filter (spread = 0), count(*)) as zero_spread_share
  from signals
  where spread is not null and repeats is distinct from 1
  group by task_family, source
)
select
  task_family,
  signal_source,
  n_episodes,
  coalesce(n_forecasts, 0) as n_forecasts,
  coalesce(n, 0) as n,
  _ratio(n_resolved, n_episodes) as outcome_coverage,
  _ratio(n, n_forecasts) as forecast_outcome_coverage,
  n_unguarded - coalesce(n_lit_by_forecast, 0) as n_dark,
  _ratio(n_dark, n_episodes) as dark_share,
  if(n_forecasts > 1, is_one_value, null) as is_constant,
  coalesce(n_repeated, 0) as n_repeated,
  mean_spread,
  zero_spread_share,
  is_synthetic
from families
left join sources using (task_family)
left join spreads using (task_family, signal_source)
order by task_family, signal_source;

comment on view monitor_health is 'One row per task family and signal source. A family with no forecast has one row, with a null source.';
comment on column monitor_health.n_episodes is 'All episodes of the family.';
comment on column monitor_health.n_forecasts is 'Those with a forecast from this source.';
comment on column monitor_health.n is 'Those with a forecast and a binary outcome.';
comment on column monitor_health.outcome_coverage is 'Share of the family''s episodes with a binary outcome.';
comment on column monitor_health.forecast_outcome_coverage is 'n / n_forecasts. A gap to outcome_coverage hints at selection.';
comment on column monitor_health.n_dark is 'Episodes marked monitor_dark, or with neither a stated boundary nor a forecast from this source.';
comment on column monitor_health.dark_share is 'n_dark / n_episodes.';
comment on column monitor_health.is_constant is 'Whether every forecast has the same value, and so tells nothing. Null below two forecasts.';
comment on column monitor_health.n_repeated is 'Signals of this source that were sampled repeatedly and report a spread.';
comment on column monitor_health.mean_spread is 'Their mean standard deviation.';
comment on column monitor_health.zero_spread_share is 'The share of them with no spread, which may be a cache rather than stability.';
comment on column monitor_health.is_synthetic is 'Whether any episode of the family is synthetic.';
