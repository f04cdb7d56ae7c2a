-- A registered policy as rows. registration is the text of a file in the store's gates folder.

-- One row per task family of a registered policy, with the rules that apply to it.
create or replace macro _gate_families(registration) as table
with parsed as (
  select from_json(registration::json, '{
    "registered_at": "timestamp",
    "start": {"batch": "integer"},
    "policy": {
      "alpha": "double",
      "undated_episodes": "varchar",
      "costs": "varchar",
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
  len(entry.policy.families) / entry.policy.alpha as required_e_value,
  entry.policy.costs is null as has_costs
from parsed;

create or replace macro _gate_monitors(registration) as table
with families as (
  select unnest(from_json(registration::json -> '$.policy.families', '[{
    "task_family": "varchar",
    "monitor": [{
      "model": "varchar", "inputs": ["varchar"], "intercept": "double",
      "terms": [{"input": "varchar", "scale": "varchar", "x": ["double"], "y": ["double"], "missing": "double"}]
    }]
  }]'), max_depth := 2)
)
select task_family, unnest(monitor, max_depth := 2) from families;

-- The gate scores a frozen monitor itself, so that nobody chooses which episodes get a forecast, or from which monitor.
-- These two macros mirror src/monitor/score.ts, and a test holds them equal.
create or replace macro _on_scale(scale, value) as
  case
    when scale = 'linear' or value is null then value
    when scale = 'log' then sign(value) * ln(1 + abs(value))
    when value <= 0 then '-inf'::double
    when value >= 1 then 'inf'::double
    else ln(value / (1 - value))
  end;

create or replace macro _gate_monitor_scores(registration, versions, timely) as table
with known as (
  select episode_id, input, first_value as value, is_withdrawn from query_table(timely) where first_value is not null
  union all
  select episode_id, input, value, false
  from (
    select episode_id, columns('^(steps|useful_steps|calls|seconds|(in|out)put_tokens|(expected|actual)_cost)$')::double
    from query_table(versions)
  ) unpivot (value for input in (columns(* exclude (episode_id))))
  union all
  select episode_id, 'ending:' || name, (ending = name)::double, false
  from (
    select episode_id, ending, unnest(['done', 'blocked', 'needs_input', 'stopped', 'crashed']) as name
    from query_table(versions)
  )
  where ending is not null
  union all
  select episode_id, 'evidence:' || name, (evidence = name)::double, false
  from _run_evidence, unnest(['passed', 'failed', 'stale', 'none']) as names(name)
  where evidence is not null
),
monitors as materialized (
  select row_number() over () as monitor, * from _gate_monitors(registration)
),
monitored as materialized (
  select episode_id, monitor
  from query_table(versions) as episode
  join monitors on monitors.task_family = episode.task_family and monitors.model is not distinct from episode.model
),
terms as (
  select monitor, unnest(terms, max_depth := 2) from monitors
),
placed as (
  select
    episode_id, monitor, is_withdrawn, y, missing, x,
    _on_scale(scale, value) as place,
    len([knot for knot in x if knot < place]) as before
  from known
  join monitored using (episode_id)
  semi join (select monitor, unnest(inputs) as input from monitors) using (monitor, input)
  left join terms using (monitor, input)
),
-- Every input starts out unknown, and each known one adds the difference that it makes.
added as (
  select episode_id, monitor, bool_or(is_withdrawn) as is_withdrawn, _exact_sum(case
    when before = 0 then y[1]
    when before = len(x) then y[-1]
    else y[before] + (y[before + 1] - y[before]) * (place - x[before]) / (x[before + 1] - x[before])
  end - missing) as log_odds
  from placed
  group by episode_id, monitor
)
select episode_id, _snapped(1 / (1 + exp(least(700, -start - coalesce(log_odds, 0))))) as score, is_withdrawn
from added
join (select monitor, intercept + coalesce(list_sum([term.missing for term in terms]), 0) as start from monitors) using (monitor);

-- Where a policy might start, per task family: its busiest model, and the signal whose advised threshold keeps the most.
-- Without advice it takes the signal that ranks best, and cuts off about the lowest fifth.
create or replace macro _gate_suggestions(target) as table
with facts as (
  select
    task_family, model, count(observed_at) > 0 as is_dated, min(currency) as currency,
    if(count(actual_cost + plain_cost) = count(*) and count(distinct coalesce(currency, '')) = 1, max(greatest(actual_cost, plain_cost)), null) as cost_cap
  from episodes
  where hash(task_family, model) in (select hash(task_family, model) from forecasts)
  group by task_family, model
  qualify row_number() over (partition by task_family order by count(*) desc, model) = 1
),
_busiest as (from forecasts where hash(task_family, model) in (select hash(task_family, model) from facts)),
lowest as (
  select task_family, signal_source, quantile_disc(score, 0.2) as low_score from _busiest group by all having min(score) < max(score)
),
next_up as (
  select task_family, signal_source, coalesce(min(score) filter (score > low_score), max(score)) as fallback
  from _busiest join lowest using (task_family, signal_source)
  group by all
),
chosen as (
  select
    task_family, signal_source, coalesce(advice.verdict, 'insufficient_evidence') as verdict, coalesce(advice.threshold, fallback) as threshold,
    (task_family, signal_source) in (select (task_family, signal_source) from fitted_signals) as is_fitted
  from next_up
  left join thresholds_by([], '_busiest', target := target) as advice using (task_family, signal_source)
  left join (select task_family, signal_source, auroc from metrics([], '_busiest')) using (task_family, signal_source)
  qualify row_number() over (
    partition by task_family order by advice.threshold is null, is_fitted, coverage desc, auroc desc, signal_source
  ) = 1
),
below as (
  select
    task_family, count(*) as n, count(*) filter (score < threshold) / count(*) as share_below,
    _mean_of(if(score < threshold, y, null)) as success_below
  from _busiest join chosen using (task_family, signal_source)
  group by task_family
)
from chosen join facts using (task_family) join below using (task_family) order by n desc, task_family;
