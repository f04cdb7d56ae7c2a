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
