-- Which episodes may speak for a registered policy. registration is the text of a file in the store's gates folder.

create or replace macro gate_families(registration) as table
with parsed as (
  select from_json(registration::json, '{
    "registered_at": "timestamp",
    "start": {"batch": "integer"},
    "policy": {
      "alpha": "double",
      "undated_episodes": "varchar",
      "utilities": {"success": "double", "withhold": "double", "failure": "double"},
      "margins": {"benefit": "double", "safety": "double", "cost": "double", "liveness": "double"},
      "families": [{
        "task_family": "varchar", "signal_source": "varchar", "model": "varchar", "monitor_version": "varchar",
        "threshold": "double", "above": "varchar", "below": "varchar",
        "min_outcomes": "bigint", "cost_cap": "double", "currency": "varchar"
      }]
    }
  }') as entry
)
select
  unnest(entry.policy.families, max_depth := 2),
  entry.registered_at,
  entry.start.batch as start_batch,
  entry.policy.undated_episodes,
  entry.policy.utilities,
  entry.policy.margins,
  len(entry.policy.families) / entry.policy.alpha as required_e_value
from parsed;
comment on macro table gate_families is 'One row per task family of a registered policy, with the rules that apply to it.';

create or replace macro gate_episodes(registration) as table
-- Someone who rechecks only the outcomes they dislike would tilt the evidence, so a changed outcome counts as unseen.
with history as (
  select
    episode_id,
    min(batch) as first_outcome_batch,
    count(distinct outcome) filter (outcome_path = 'actual') > 1 as is_actual_changed,
    count(distinct outcome) filter (outcome_path = 'plain') > 1 as is_plain_changed,
    count(distinct outcome) filter (outcome_path = 'shadow') > 1 as is_shadow_changed
  from outcome_events
  where outcome <> 'unknown'
  group by episode_id
),
covered as (
  select
    episodes.* replace (
      if(is_actual_changed, null, y) as y,
      if(is_plain_changed, 'unknown', plain_outcome) as plain_outcome,
      if(is_shadow_changed, 'unknown', shadow_outcome) as shadow_outcome
    ),
    forecast.score,
    case
      when is_synthetic then 'synthetic'
      when least(batch, first_outcome_batch) <= start_batch or observed_at <= registered_at then 'earlier'
      when observed_at is null and undated_episodes = 'exclude' then 'undated'
      else 'counted'
    end as timing
  from episodes
  join gate_families(registration) as family using (task_family)
  left join (select episode_id, signal_source, score from forecasts) as forecast
    on forecast.episode_id = episodes.episode_id and forecast.signal_source = family.signal_source
  left join history on history.episode_id = episodes.episode_id
  where (family.model is null or family.model = episodes.model)
    and (family.monitor_version is null or family.monitor_version = episodes.monitor_version)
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
  ) as standing
from covered;
comment on macro table gate_episodes is 'The episodes that a registered policy covers, each with its score and standing: counted, earlier, undated, synthetic or repeat.';

create or replace macro gate_intake(registration) as table
select
  task_family,
  count(*) filter (standing = 'counted') as n_counted,
  count(*) filter (standing = 'counted' and score is null) as n_counted_without_signal,
  count(*) filter (standing = 'counted' and observed_at is null) as n_counted_undated,
  count(*) filter (standing = 'earlier') as n_earlier,
  count(*) filter (standing = 'undated') as n_undated,
  count(*) filter (standing = 'synthetic') as n_synthetic,
  count(*) filter (standing = 'repeat') as n_repeats
from (select task_family from gate_families(registration))
left join gate_episodes(registration) using (task_family)
group by task_family
order by task_family;
comment on macro table gate_intake is 'Per task family of a registered policy: the episodes counted, and those left out for each reason.';
