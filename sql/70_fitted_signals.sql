-- Forecasts from `fit` and `apply`. They are late signals, and their name says which of the two made them.

create or replace macro _is_out_of_fold(name, kind) as name = 'out_of_fold' and kind = 'probability';
create or replace macro _is_from_monitor(name, kind) as starts_with(name, 'monitor:') and kind = 'probability';

-- A monitor's name for a signal.
create or replace macro _input_name(source, name, kind) as
  if(kind = 'feature', 'feature:' || source || '/' || name, 'signal:' || source);

create or replace view fitted_signals as
select
  task_family,
  model,
  source as signal_source,
  count(*) filter (_is_out_of_fold(name, kind)) as n_out_of_fold,
  count(*) filter (_is_from_monitor(name, kind)) as n_from_monitor
from signals
where _is_out_of_fold(name, kind) or _is_from_monitor(name, kind)
group by task_family, model, source
order by task_family, model, source;

comment on view fitted_signals is 'One row per task family, model and signal source that fit or apply made.';
comment on column fitted_signals.n_out_of_fold is 'Forecasts from fit, each by a model that never saw the episode''s task.';
comment on column fitted_signals.n_from_monitor is 'Forecasts from apply, by a saved monitor.';
