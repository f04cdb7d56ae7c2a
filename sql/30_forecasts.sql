-- The second layer: what each source predicted, beside what happened.

create or replace view _own_forecasts as
with listed as (
  select *, unnest(signals) as signal from _completed_episodes() where n_signals > 0
)
select prediction_source as signal_source, 'probability' as kind, _snapped(predicted_success) as score, *
from _completed_episodes()
where predicted_success is not null
union all
select signal.source, signal.kind, if(signal.kind = 'probability', _snapped(signal.value), signal.value),
  * exclude (signal)
from listed
-- A signal may repeat the prediction, to give its spread; it is still one forecast.
where signal.kind <> 'feature' and (predicted_success is null or signal.source <> prediction_source);

create or replace view _merged_forecasts as
with late as (
  select episode_id, source as signal_source, kind, if(kind = 'probability', _snapped(value), value) as score,
    name as signal_name, batch as signal_batch
  from _late_signals
  where kind <> 'feature'
)
from _own_forecasts anti join late using (episode_id, signal_source)
union all by name
select * exclude (signal_name, signal_batch)
from late join _completed_episodes() using (episode_id)
where _stands(task_family, model, signal_name, signal_batch, score);

create or replace view _stored_forecasts as
select
  episode_id,
  task_family,
  signal_source,
  kind,
  if(kind = 'probability', score, null) as p,
  score,
  * exclude (
    episode_id, task_family, signal_source, kind, score,
    predicted_success, predicted_error, prediction_source, signals, n_signals
  )
from query_table(if(_has_late_signals(), '_merged_forecasts', '_own_forecasts'));

create or replace view stored_forecasts as from _with_tags(_stored_forecasts);

comment on view stored_forecasts is 'One row per episode and signal source, before late outcomes. Prefer forecasts.';

create or replace view _forecasts as
select episode_id, task_family, signal_source, kind, p, score, y,
  * exclude (episode_id, task_family, signal_source, kind, p, score, y)
from _with_current_outcome(_stored_forecasts);

create or replace view forecasts as from _with_tags(_forecasts);

comment on view forecasts is 'One row per episode and signal source that made a forecast.';
comment on column forecasts.signal_source is 'The prediction_source, or the source of a probability or rank signal.';
comment on column forecasts.kind is 'probability, or rank for a score that only orders episodes.';
comment on column forecasts.p is 'The probability of success, snapped to 12 decimals; null for a rank signal.';
comment on column forecasts.score is 'p, or the value of a rank signal. Higher is surer.';
