-- A task's record: how other models fared on it, and how the same model did in earlier runs. It says which tasks are
-- hard. No outcome of an episode, or of its fellow repeats, has any part in that episode's record.

-- Synthetic outcomes are no record of a real task, and one model may be named with or without its provider.
create or replace macro _recorded_runs(source) as table
select
  episode_id, y, observed_at,
  -- Numbered repeats belong together, even where no run_id says so.
  coalesce(run_id, if(trial is not null, '', null)) as run_id,
  hash(task_family, is_synthetic) as family,
  hash(task_family, is_synthetic, task_id) as task,
  _without_provider(model) as model
from query_table(source)
where task_id is not null;

-- A model's strength is its success rate over tasks, from its own outcomes alone. Its result on a task weighs as the
-- square of that, since a weak model fails easy tasks too. The sums are whole numbers, so that taking one model's part
-- away leaves no trace of it.
create or replace macro _other_models_records(runs) as table
with results as materialized (
  select family, task, model, count(y) as n_runs, coalesce(sum(y), 0) as n_successes, n_successes / nullif(n_runs, 0) as rate
  from query_table(runs)
  where model is not null
  group by family, task, model
),
strengths as (
  select family, model, (_exact_sum(rate) + 0.5) / (count(rate) + 1) as strength from results group by family, model
),
parts as materialized (
  select
    task, model, n_runs, n_successes,
    sign(n_runs) as n_models,
    coalesce(ceil(1e12 * strength * strength * n_models), 0)::bigint as weight,
    coalesce(weight * rate, 0)::bigint as seen,
    coalesce(weight * strength, 0)::bigint as expected
  from results
  join strengths using (family, model)
),
totals as (select task, sum(columns(* exclude (task, model))) from parts group by task),
others as (
  select
    task, model,
    (totals.n_models - own.n_models)::bigint as n_other_models,
    (totals.n_runs - own.n_runs)::bigint as n_other_runs,
    (totals.n_successes - own.n_successes)::bigint as n_other_successes,
    (totals.seen - own.seen) / (totals.weight - own.weight) as seen_rate,
    (totals.expected - own.expected) / (totals.weight - own.weight) as usual_rate,
    -- One imaginary model with the usual result keeps a short record from certainty.
    (seen_rate * n_other_models + usual_rate) / (n_other_models + 1) as task_rate
  from parts as own
  join totals using (task)
  where totals.n_models > own.n_models
)
select
  task, model, n_other_models, n_other_runs, n_other_successes,
  ln(task_rate / (1 - task_rate)) - ln(usual_rate / (1 - usual_rate)) as other_models
from others;

-- A run is earlier if it was over before this one began. Its episodes share a run_id. Some sources give none, or one
-- to each repeat: there a run lasts until the model pauses for half a day.
create or replace macro _earlier_runs_records(runs) as table
with dated as materialized (
  select *, hash(family, model) as agent, date_trunc('hour', observed_at) as in_hour
  from query_table(runs)
  where observed_at is not null
),
named_runs as (
  select agent, run_id, min(observed_at) as began_at, max(observed_at) as ended_at
  from dated
  where run_id is not null
  group by agent, run_id
  having min(task) <> max(task) or run_id = ''
),
hours as (
  select agent, in_hour, in_hour - lag(in_hour) over (partition by agent order by in_hour) >= interval 12 hours as is_after_pause
  from (select distinct agent, in_hour from dated)
),
stretches as (
  select agent, in_hour, min(in_hour) over stretch as began_at, max(in_hour) over stretch + interval 1 hour as ended_at
  from (select *, count(*) filter (is_after_pause) over (partition by agent order by in_hour) as n_pauses from hours)
  window stretch as (partition by agent, n_pauses)
),
placed as materialized (
  select
    episode_id, y,
    hash(task, model) as own_task,
    coalesce(named_runs.began_at, stretches.began_at) as began_at,
    coalesce(named_runs.ended_at, stretches.ended_at) as ended_at
  from dated
  join stretches using (agent, in_hour)
  left join named_runs using (agent, run_id)
),
so_far as (
  select
    own_task, ended_at,
    (sum(count(*)) over by_time)::bigint as n_earlier_runs,
    (sum(sum(y)) over by_time)::bigint as n_earlier_successes
  from placed
  where y is not null
  group by own_task, ended_at
  window by_time as (partition by own_task order by ended_at)
)
select
  episode_id, n_earlier_runs, n_earlier_successes,
  ln((n_earlier_successes + 0.5) / (n_earlier_runs - n_earlier_successes + 0.5)) as earlier_runs
from placed
asof join so_far on placed.own_task = so_far.own_task and placed.began_at > so_far.ended_at;

-- One row per episode of source that has a record. Both figures are log-odds, and a negative one marks a hard task.
create or replace macro _task_records_of(source) as table
with _runs as not materialized (from _recorded_runs(source))
select
  episode_id,
  other_models, n_other_models, n_other_runs, n_other_successes,
  earlier_runs, n_earlier_runs, n_earlier_successes
from _runs
left join _other_models_records('_runs') using (task, model)
left join _earlier_runs_records('_runs') using (episode_id)
where coalesce(other_models, earlier_runs) is not null;

-- --where chooses whom to forecast. It leaves the record whole.
create or replace view _task_records as from _task_records_of('_episodes');
