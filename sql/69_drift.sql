-- Does a signal still behave as it did? Each period is tested against all the periods before it, in success rate, Brier
-- score and AUROC. For a difference d with variance v, the mixture likelihood ratio (Robbins 1970; Johari et al. 2017)
--
--   e = sqrt(v / (v + τ²)) exp(d² τ² / (2 v (v + τ²))),   τ = 0.15
--
-- ever reaches x with a chance of at most about 1 / x if nothing changed, however often one looks. The test of a figure
-- in period k gets the share 1 / (3 k (k - 1)) of the allowed 5%, and these shares add up to 1.

create or replace macro _mixture_ratio(d, v) as
  sqrt(v / (v + 0.0225)) * exp(least(50, d * d * 0.0225 / (2 * v * (v + 0.0225))));

create or replace macro _with_period(period) as table
with spans as (
  select
    hash(task_family, model) as _span_id,
    case
      when count(distinct run_id) between 2 and count(run_id) / _min_outcomes() then 'run'
      when date_trunc('week', min(observed_at)) < date_trunc('week', max(observed_at)) then 'week'
      else 'day'
    end as fitting_kind,
    min(run_id) < max(run_id) as has_runs,
    min(observed_at)::date < max(observed_at)::date as has_days
  from episodes
  group by 1
),
chosen as (
  select *, case
    when period in ('run', 'day', 'week', 'month') then period
    when period = 'auto' then fitting_kind
    else error('period must be ''auto'', ''run'', ''day'', ''week'' or ''month''')
  end as _period_kind
  from spans
)
select
  task_family, signal_source, model, kind, is_synthetic, task_id, score, y, observed_at, batch, _period_kind as period_kind,
  case _period_kind
    when 'run' then run_id
    when 'day' then observed_at::date::varchar
    when 'week' then date_trunc('week', observed_at)::date::varchar
    else strftime(observed_at, '%Y-%m')
  end as period_name
from forecasts
join (select _span_id, _period_kind from chosen where if(_period_kind = 'run', has_runs, has_days)) on _span_id = hash(task_family, model);

create or replace macro drift_by(period := 'auto') as table
with _dated as not materialized (from _with_period(period) where period_name is not null),
periods as materialized (
  select
    task_family, signal_source, model, period_kind, period_name, started_at, n, n_tasks, n_success,
    success_rate, wilson_low, wilson_high, brier, brier_low, brier_high, auroc, auroc_se, auroc_low, auroc_high, is_synthetic,
    hash(task_family, signal_source, model) as series_id,
    row_number() over (partition by series_id order by started_at, first_batch, period_name) as period_number
  from metrics(['model', 'period_kind', 'period_name'], '_dated')
  join (
    select hash(task_family, model, period_name) as period_id, min(observed_at) as started_at, min(batch) as first_batch
    from _dated
    group by 1
  ) on period_id = hash(task_family, model, period_name)
  qualify count(*) over (partition by series_id) > 1
),
estimates as (
  select series_id, period_number, n_tasks, unnest([
    {'figure': 'success_rate', 'value': success_rate, 'se': (wilson_high - wilson_low) / 2 / _z95(), 'weight': n},
    ('brier', brier, (brier_high - brier_low) / 2 / _z95(), n),
    ('auroc', auroc, auroc_se, least(n_success, n - n_success))
  ], max_depth := 2)
  from periods
),
against_earlier as (
  select
    *,
    sum(weight) over earlier as earlier_weight,
    sum(n_tasks) over earlier as earlier_tasks,
    sum(weight * value) over earlier / earlier_weight as earlier_value,
    -- A period that is extreme by chance also looks too certain, so both sides get the larger variance per outcome.
    greatest(weight * se * se, sum(pow(weight * se, 2)) over earlier / earlier_weight) * (1 / weight + 1 / earlier_weight)
      + pow(1 / weight, 2) + pow(1 / earlier_weight, 2) as variance
  from estimates
  where se is not null
  window earlier as (partition by series_id, figure order by period_number rows between unbounded preceding and 1 preceding)
),
tested as (
  select series_id, period_number, max({
    'e_value': _mixture_ratio(value - earlier_value, variance) / (3 * period_number * (period_number - 1)),
    'figure': figure
  }) as strongest
  from against_earlier
  where least(n_tasks, earlier_tasks) >= _min_outcomes() and least(weight, earlier_weight) >= 10
  group by series_id, period_number
)
select
  task_family, signal_source, model, period_kind, period_name as period, period_number, started_at, n,
  success_rate, wilson_low, wilson_high, brier, brier_low, brier_high, auroc, auroc_low, auroc_high,
  if(strongest.e_value > 1e9, 1e9, strongest.e_value) as e_value,
  coalesce(e_value >= 20, false) as alarm,
  if(alarm, strongest.figure, null) as alarm_figure,
  is_synthetic
from periods
left join tested using (series_id, period_number)
order by task_family, signal_source, model, period_number;
comment on macro table drift_by is 'drift by ''run'', ''day'', ''week'' or ''month''. ''auto'' takes runs where they average 30 episodes, or else weeks, or else days.';

create or replace view drift as from drift_by();

comment on view drift is 'One row per task family, signal source, model and period, where there are two periods or more. Episodes without a run or time are left out.';
comment on column drift.period_kind is 'run, day, week or month.';
comment on column drift.period is 'The run_id, or the first day of the period, in UTC. Weeks begin on Monday.';
comment on column drift.period_number is 'The period''s place, from 1: by time, and then by the order of import.';
comment on column drift.started_at is 'The time of its first episode.';
comment on column drift.n is 'Its forecasts that ended in success or failure.';
comment on column drift.e_value is 'Evidence that this period differs from the earlier ones. Null where either has under 30 tasks. Capped at 1e9.';
comment on column drift.alarm is 'Whether e_value has reached 20. If nothing changes, a series ever raises one with a chance of about 5% or less.';
comment on column drift.alarm_figure is 'The figure with the strongest evidence of change: success_rate, brier or auroc. It may have got better.';
