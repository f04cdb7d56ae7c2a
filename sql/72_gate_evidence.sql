-- Which episodes may speak for a registered policy, and with which score.

-- The gate reads the whole history, undone batches included, and no --where narrows it. An episode speaks as it was
-- first stored: whoever could remove or rewrite episodes after seeing their results could pick the evidence.
create or replace macro _gate_first_versions(registration) as table
with versions as (
  select * exclude (outcome, outcome_source, outcome_cycle, outcome_refs, is_revision, is_undone)
  from _episode_history
  semi join (select episode_id from _episode_history semi join _gate_families(registration) using (task_family)) using (episode_id)
),
outcomes as (
  select
    episode_id,
    min(batch) as first_outcome_batch,
    count(distinct outcome) filter (outcome_path = 'actual') > 1 as is_actual_changed,
    count(distinct outcome) filter (outcome_path = 'plain') > 1 as is_plain_changed,
    count(distinct outcome) filter (outcome_path = 'shadow') > 1 as is_shadow_changed
  from _outcome_history
  where outcome <> 'unknown'
  group by episode_id
)
select versions.*, outcomes.* exclude (episode_id)
from versions
semi join (select episode_id, min(batch) as batch from versions group by episode_id) using (episode_id, batch)
semi join _gate_families(registration) as family
  on family.task_family = versions.task_family
  and (family.model is null or family.model = versions.model)
  and (family.monitor_version is null or family.monitor_version = versions.monitor_version)
left join outcomes using (episode_id);

-- Tags are left out: one may be added at any time, and the gate reads none.
create or replace macro _episode_digests(versions) as table
select episode_id, hash(*columns(lambda name: name not in ('batch', 'tags') and not name similar to 'outcome.*|first_outcome_batch|is_.*_changed')) as digest
from query_table(versions);

-- The first value of each signal. One that was stored after the outcome could have been chosen to fit it.
create or replace macro _gate_signals(versions) as table
with own as materialized (
  select episode_id, _input_name(source, name, kind) as input, if(kind = 'probability', _snapped(value), value) as value
  from _own_signals(versions)
  where not _is_out_of_fold(name, kind)
),
late as (
  select
    episode_id, _input_name(source, name, kind) as input, if(kind = 'probability', _snapped(value), value) as value,
    late.batch, is_undone,
    first_outcome_batch is not null and late.batch > greatest(first.batch, first_outcome_batch) as is_too_late
  from _signal_history as late
  join query_table(versions) as first using (episode_id)
  where not _is_out_of_fold(name, kind)
)
select episode_id, input, max(value) as first_value, false as is_withdrawn from own group by episode_id, input
union all
select
  episode_id,
  input,
  arg_min(value, (batch, value)) filter (not is_too_late) as first_value,
  first_value is not null and first_value not in coalesce(list(value) filter (not is_undone), []) as is_withdrawn
from late
anti join own using (episode_id, input)
group by episode_id, input;

create or replace macro _gate_episodes(registration) as table
with first_versions as materialized (
  from _gate_first_versions(registration)
),
timely as materialized (
  from _gate_signals(first_versions)
),
scores as (
  select episode_id, first_value as score, is_withdrawn, first_value is null as is_signal_late
  from timely
  join first_versions using (episode_id)
  join _gate_families(registration) as family using (task_family)
  anti join _gate_monitors(registration) using (task_family)
  where input = 'signal:' || family.signal_source
  union all
  select episode_id, score, is_withdrawn, false from _gate_monitor_scores(registration, first_versions, timely)
),
changes as (
  select episode_id, first.digest is distinct from now.digest as is_rewritten
  from _episode_digests(first_versions) as first
  left join _episode_digests(stored_episodes) as now using (episode_id)
),
covered as (
  select
    first.* exclude (tags, first_outcome_batch, is_actual_changed, is_plain_changed, is_shadow_changed) replace (
      coalesce(first.predicted_success, _snapped(1 - first.predicted_error)) as predicted_success,
      coalesce(first.model_family, _model_family_of(first.model)) as model_family
    ),
    coalesce(now.outcome, 'unknown') as outcome,
    now.outcome_source,
    now.outcome_cycle,
    now.outcome_refs,
    -- Someone who rechecks only the outcomes they dislike would tilt the evidence, so a changed one counts as unseen.
    if(is_actual_changed, null, now.y) as y,
    if(is_plain_changed, 'unknown', coalesce(now.plain_outcome, 'unknown')) as plain_outcome,
    if(is_shadow_changed, 'unknown', coalesce(now.shadow_outcome, 'unknown')) as shadow_outcome,
    score,
    case
      when first.is_synthetic then 'synthetic'
      when least(first.batch, first_outcome_batch) <= start_batch or first.observed_at <= registered_at then 'earlier'
      when first.observed_at is null and undated_episodes = 'exclude' then 'undated'
      else 'counted'
    end as timing,
    is_rewritten or coalesce(is_withdrawn, false) as is_changed,
    coalesce(is_signal_late, false) as is_signal_late
  from first_versions as first
  join _gate_families(registration) using (task_family)
  join changes using (episode_id)
  left join scores using (episode_id)
  left join _episodes as now using (episode_id)
)
-- A task speaks once, through the episode stored first. No outcome and no later import can change which that is.
select
  * exclude (timing),
  if(
    timing = 'counted' and task_id is not null and row_number() over (
      partition by task_family, task_id, is_synthetic
      order by batch, timing = 'counted', observed_at, cycle, trial, md5(episode_id)
    ) > 1,
    'repeat',
    timing
  ) as treatment
from covered;

create or replace macro gate_episodes(registration) as table
select * exclude (treatment, is_changed, is_signal_late), treatment as standing, is_changed, is_signal_late
from _gate_episodes(registration);
comment on macro table gate_episodes is 'The episodes that a registered policy covers, as first stored, each with its score and how it is treated: counted, earlier, undated, synthetic or repeat.';

create or replace macro _gate_intake(registration, covered) as table
select
  task_family,
  count(*) filter (treatment = 'counted') as n_counted,
  count(*) filter (treatment = 'counted' and score is null) as n_counted_without_signal,
  count(*) filter (treatment = 'counted' and observed_at is null) as n_counted_undated,
  count(*) filter (treatment = 'earlier') as n_earlier,
  count(*) filter (treatment = 'undated') as n_undated,
  count(*) filter (treatment = 'synthetic') as n_synthetic,
  count(*) filter (treatment = 'repeat') as n_repeats,
  count(*) filter (treatment = 'counted' and is_changed) as n_counted_changed,
  count(*) filter (treatment = 'counted' and is_signal_late) as n_counted_late_signal
from (select task_family from _gate_families(registration))
left join query_table(covered) using (task_family)
group by task_family
order by task_family;
