-- Does a signal still behave as it did? Each period is tested against all the periods before it, in success rate, Brier
-- score and AUROC. For a difference d with variance v, the mixture likelihood ratio (Robbins 1970; Johari et al. 2017)
--
--   e = sqrt(v / (v + τ²)) exp(d² τ² / (2 v (v + τ²))),   τ = 0.15
--
-- ever reaches x with a chance of at most about 1 / x if nothing changed, however often one looks. The test of a figure
-- in period k gets the share 1 / (3 k (k - 1)) of the allowed 5%, and these shares add up to 1.

create or replace macro _mixture_ratio(d, v) as
  sqrt(v / (v + 0.0225)) * exp(least(50, d * d * 0.0225 / (2 * v * (v + 0.0225))));

create or replace macro _period_name(kind, run_id, observed_at) as
  case kind
    when 'run' then run_id
    when 'day' then observed_at::date::varchar
    when 'week' then date_trunc('week', observed_at)::date::varchar
    else strftime(observed_at, '%Y-%m')
  end;

-- The forecasts and, where no signal covers them all, the episodes themselves, each with the name of its period.
create or replace macro _with_period(period, slicing) as table
with spans as (
  select
    hash(*columns(['task_family'] || slicing::varchar[])) as _span_id,
    case
      when count(distinct run_id) between 2 and count(run_id) / _min_outcomes() then 'run'
      when date_trunc('week', min(observed_at)) < date_trunc('week', max(observed_at)) then 'week'
      else 'day'
    end as fitting_kind,
    min(run_id) < max(run_id) as has_runs,
    min(observed_at)::date < max(observed_at)::date as has_days,
    count(y) as n_resolved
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
),
covered as (
  select hash(*columns(['task_family'] || slicing::varchar[])) as _span_id, count(y) as n_resolved from forecasts group by 1, signal_source
),
periodic as materialized (
  select _span_id, _period_kind, n_resolved > 0 and (_span_id, n_resolved) not in (select (_span_id, n_resolved) from covered) as _lacks_signal
  from chosen
  where if(_period_kind = 'run', has_runs, has_days)
),
_all as not materialized (
  select columns(
    ['task_family', 'signal_source', 'model', 'kind', 'is_synthetic', 'task_id', 'score', 'y', 'observed_at', 'batch', 'run_id']
      || slicing::varchar[]
  )
  from _forecasts_and_episodes()
)
select
  *,
  _period_kind as period_kind,
  _period_name(_period_kind, run_id, observed_at) as period_name
from (select *, hash(*columns(['task_family'] || slicing::varchar[])) as _span_id from _scorable(_all))
join periodic using (_span_id)
where signal_source is not null or _lacks_signal;

create or replace macro drift_by(period := 'auto', slicing := ['model']) as table
with _dated as not materialized (from _with_period(period, slicing) where period_name is not null),
measured as (
  select
    struct_pack(*columns(['task_family', 'signal_source'] || slicing::varchar[])) as labels,
    hash(*columns(['task_family'] || slicing::varchar[])) as _span_id,
    period_kind, period_name, n, n_tasks, n_success, success_rate, wilson_low, wilson_high, brier, brier_low, brier_high,
    if(signal_source is null, null, columns('^(auroc(?:_se|_low|_high)?)$')) as '\1', is_synthetic
  from metrics(slicing::varchar[] || ['period_kind', 'period_name'], '_dated')
),
periods as materialized (
  select
    *,
    hash(labels) as series_id,
    row_number() over (partition by series_id order by started_at, first_batch, period_name) as period_number
  from measured
  join (
    select _span_id, period_name, min(observed_at) as started_at, min(batch) as first_batch from _dated group by all
  ) using (_span_id, period_name)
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
weighed as (
  select
    series_id, period_number, (value < earlier_value) <> (figure = 'brier') as is_worse,
    {
      'e_value': _mixture_ratio(value - earlier_value, variance) / (3 * period_number * (period_number - 1)),
      'figure': figure
    } as evidence
  from against_earlier
  where least(n_tasks, earlier_tasks) >= _min_outcomes() and least(weight, earlier_weight) >= 10
),
tested as (
  select series_id, period_number, max(evidence) as strongest, max(evidence) filter (is_worse) as worst
  from weighed
  group by series_id, period_number
)
select
  unnest(labels), period_kind, period_name as period, period_number, started_at, n,
  success_rate, wilson_low, wilson_high, brier, brier_low, brier_high, auroc, auroc_low, auroc_high,
  if(strongest.e_value > 1e9, 1e9, strongest.e_value) as e_value,
  coalesce(e_value >= 20, false) as alarm,
  if(alarm, strongest.figure, null) as alarm_figure,
  is_synthetic,
  if(strongest is null, null, least(1e9, coalesce(worst.e_value, 0))) as worse_e_value,
  if(worse_e_value >= 20, worst.figure, null) as worse_figure
from periods
left join tested using (series_id, period_number)
order by labels, period_number;
comment on macro table drift_by is 'drift by ''run'', ''day'', ''week'' or ''month''. ''auto'' takes runs where they average 30 episodes, or else weeks, or else days. slicing names the fields that keep series apart.';

-- Names the figure that got worse in the newest tested period of each series. The series share the 5%.
create or replace macro _drift_regressions(periods, slicing) as table
with marked as (
  select
    *,
    e_value is not null and period_number = max(period_number) filter (e_value is not null) over (partition by _series) as regression_tested
  from (select *, struct_pack(*columns(['task_family', 'signal_source'] || slicing::varchar[])) as _series from query_table(periods))
)
select
  * exclude (_series),
  if(regression_tested and worse_e_value >= 20 * count(*) filter (regression_tested) over (), worse_figure, null) as regression
from marked
order by _series, period_number;

create or replace view drift as from drift_by();

comment on view drift is 'One row per task family, signal source, model and period, where there are two periods or more. A row without a signal_source follows the success rate of all episodes. Those without a run or time are left out.';
comment on column drift.period_kind is 'run, day, week or month.';
comment on column drift.period is 'The run_id, or the first day of the period, in UTC. Weeks begin on Monday.';
comment on column drift.period_number is 'The period''s place, from 1: by time, and then by the order of import.';
comment on column drift.started_at is 'The time of its first episode.';
comment on column drift.n is 'Its episodes that ended in success or failure.';
comment on column drift.e_value is 'Evidence that this period differs from the earlier ones. Null where either has under 30 tasks. Capped at 1e9.';
comment on column drift.alarm is 'Whether e_value has reached 20. If nothing changes, a series ever raises one with a chance of about 5% or less.';
comment on column drift.alarm_figure is 'The figure with the strongest evidence of change: success_rate, brier or auroc. It may have got better.';
comment on column drift.worse_e_value is 'e_value, from only the figures that got worse; 0 if none did.';
comment on column drift.worse_figure is 'The figure that is shown to have got worse, if worse_e_value has reached 20.';
