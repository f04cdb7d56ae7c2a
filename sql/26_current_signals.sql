-- The signals that count now.

create or replace macro _stands(task_family, model, name, batch, value) as
  value is not null and _fit_key(task_family, model, name, batch) not in (from _void_fits);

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
from _late_signals as late
join stored_episodes using (episode_id)
where _stands(task_family, model, name, late.batch, value);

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
