-- Signals come in an episode's own row, or later in a record of their own, which supersedes the earlier ones.

-- A source makes one forecast per episode, but may give many features. No label holds a line break.
create or replace macro _signal_key(source, name, kind) as if(kind = 'feature', source || chr(10) || name, source);

create or replace view _late_signals as
select *, _signal_key(source, name, kind) as key
from _stored_signals
qualify batch = max(batch) over (partition by episode_id, key);

-- The prediction and the signals in the episodes' own rows, in one form, for comparing an import with the store.
create or replace macro _own_signals(_rows) as table
with listed as (
  select episode_id, unnest(signals, max_depth := 2) from query_table(_rows) where n_signals > 0
  union all
  select episode_id, prediction_source, prediction_source, coalesce(predicted_success, _snapped(1 - predicted_error)),
    'probability', null, null
  from query_table(_rows)
  where coalesce(predicted_success, predicted_error) is not null
    and (n_signals = 0 or prediction_source not in [signal.source for signal in signals if signal.kind <> 'feature'])
)
select *, _signal_key(source, name, kind) as key from listed;

create or replace view _listed_signals as
select episode_id, task_family, model, unnest(signals, max_depth := 2)
from stored_episodes
where n_signals > 0;

create or replace view _merged_signals as
select * exclude (key)
from (select *, _signal_key(source, name, kind) as key from _listed_signals)
anti join _late_signals using (episode_id, key)
union all
select episode_id, task_family, model, source, name, value, kind, spread, repeats
from _late_signals
join stored_episodes using (episode_id);

-- A store without late signals does not even plan the joins.
create or replace view _signals as from query_table(if(_has_late_signals(), '_merged_signals', '_listed_signals'));

create or replace view signals as from _signals;

comment on view signals is 'One row per current signal of an episode, whether it came with the episode or later.';
comment on column signals.source is 'Who or what produced the value.';
comment on column signals.name is 'What the value measures.';
comment on column signals.value is 'The value as given.';
comment on column signals.kind is 'probability gets all metrics, rank only ranking metrics, feature none.';
comment on column signals.spread is 'Standard deviation of the value over its repeats.';
comment on column signals.repeats is 'How many times the value was sampled.';
