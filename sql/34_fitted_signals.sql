-- Which signals fit and apply made, and whether they still speak for the store.

create or replace view _fitted_rows as
select episode_id, source, name, kind, value, batch as signal_batch
from _late_signals
where _is_fitted(name, kind) and name <> _withdrawn_name();

-- stage
create or replace view _fitted_signals as
with made as materialized (
  select
    task_family, model, source,
    count(value) filter (is_standing and _is_out_of_fold(name, kind)) as n_out_of_fold,
    count(value) filter (is_standing and _is_from_monitor(name, kind)) as n_from_monitor,
    count(*) filter (is_standing and is_answer) as n_seen,
    bool_or(_uses_record(name)) as uses_record,
    bool_and(is_standing) and uses_record = bool_and(_uses_record(name)) as is_whole,
    -- A saved monitor leaves out the episodes that it was fitted on, so it need only have seen those that came later.
    if(bool_or(_is_out_of_fold(name, kind)), null, max(signal_batch)) as applied_in
  from (
    select *, _fit_key(task_family, model, name, signal_batch) not in (from _void_fits) as is_standing
    from _fitted_rows join (select episode_id, task_family, model, is_answer from _with_answers('episodes')) using (episode_id)
  )
  group by task_family, model, source
),
answers as (
  select task_family, model, count(*) as n_answers, max(batch) as last_batch
  from _with_answers('episodes')
  where is_answer
  group by task_family, model
)
select
  made.task_family, made.model, source as signal_source, n_out_of_fold, n_from_monitor,
  coalesce(is_whole and (n_seen = n_answers or applied_in > last_batch), false) as is_current,
  uses_record
from made
left join answers on answers.task_family = made.task_family and answers.model is not distinct from made.model;

create or replace view _no_fitted_signals as
select
  '' as task_family, '' as model, '' as signal_source, 0::bigint as n_out_of_fold, 0::bigint as n_from_monitor,
  false as is_current, false as uses_record
where false;

create or replace view fitted_signals as
from query_table(if(_has_late_signals(), '_fitted_signals', '_no_fitted_signals'))
order by task_family, model, signal_source;

comment on view fitted_signals is 'One row per task family, model and signal source that fit or apply made.';
comment on column fitted_signals.n_out_of_fold is 'Forecasts from fit, each by a model that never saw the episode''s task.';
comment on column fitted_signals.n_from_monitor is 'Forecasts from apply, by a saved monitor.';
comment on column fitted_signals.is_current is 'False if it lacks some answers, or if what it learned from was undone or revised. It then earns no trust until it is fitted again.';
comment on column fitted_signals.uses_record is 'Whether it rests on other runs'' outcomes on the same task, and so says nothing about a new task.';
