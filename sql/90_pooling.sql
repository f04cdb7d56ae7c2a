-- Whether what a slice shows also holds in its parts. Pooling can make a finding: a signal that is low in a bad run and
-- high in a good one ranks well over both and tells nothing within either (Simpson 1951).

-- A part is one route, run and week; or day, where all the episodes lie within two weeks. A run or period of fewer than
-- ten episodes does not divide anything, so that one run_id per episode leaves a slice whole.
create or replace view _parts as
with counted as (
  select task_family, model, route, run_id, observed_at::date as day, count(*) as n from episodes group by all
),
dated as (
  select
    *,
    if(max(day) over agent - min(day) over agent < 14, 'day ' || day, 'week of ' || date_trunc('week', day)::date) as period
  from counted
  window agent as (partition by task_family, model)
),
sized as (
  select
    task_family, model, route, run_id, day,
    coalesce('route ' || route, '') as by_route,
    coalesce(if(sum(n) over (partition by task_family, model, run_id) >= 10, 'run ' || run_id, null), '') as by_run,
    coalesce(if(sum(n) over (partition by task_family, model, period) >= 10, period, null), '') as by_period
  from dated
),
-- A part is named only by what varies.
named as (
  select
    task_family, model, route, run_id, day,
    concat_ws(
      ', ',
      if(min(by_route) over agent < max(by_route) over agent, nullif(by_route, ''), null),
      if(min(by_run) over agent < max(by_run) over agent, nullif(by_run, ''), null),
      if(min(by_period) over agent < max(by_period) over agent, nullif(by_period, ''), null)
    ) as part
  from sized
  window agent as (partition by task_family, model)
)
select hash(task_family, model, route, run_id, day) as _part_key, if(part = '', 'the rest', part) as _part
from named
window agent as (partition by task_family, model)
qualify max(part) over agent <> '';

-- The rows of source whose model has several parts in their task family, each with its _part.
create or replace macro _in_parts(source) as table
select rows.*, _part
from query_table(source) as rows
join _parts on _part_key = hash(task_family, model, route, run_id, observed_at::date);

-- The normal quantile at which so many two-sided 95% intervals hold at once (Bonferroni).
create or replace macro _z_among(n_parts) as _normal_quantile(0.025 / n_parts);

create or replace macro _weak_auroc() as 0.6;

-- auroc_within is van Elteren's (1960) stratified rank statistic, on the scale of the AUROC.
create or replace macro _pooling(whole) as table
with divided as (from _in_parts('forecasts')),
parts as (
  select
    task_family, signal_source, model_family, model, _part as part, verdict, auroc,
    _ratio(n_success * (n - n_success), n + 1) as weight,
    sqrt(_ratio(n, 12 * weight * n_effective)) as chance_se,
    count(*) over (partition by task_family, signal_source, model_family, model) as n_parts
  from metrics(['model_family', 'model', '_part'], source := 'divided')
  where n > 0
),
compared as (
  select
    parts.*,
    pooled.auroc as pooled_auroc,
    pooled.is_synthetic,
    parts.auroc + _z_among(n_parts) * chance_se < pooled.auroc
      and parts.auroc - _z_among(n_parts) * chance_se < _weak_auroc() as falls_short
  from parts
  join query_table(whole) as pooled
    on (parts.task_family, parts.signal_source, parts.model_family, parts.model)
      is not distinct from (pooled.task_family, pooled.signal_source, pooled.model_family, pooled.model)
  where n_parts > 1
)
select
  task_family, signal_source, model_family, model,
  count(*) as n_parts,
  any_value(pooled_auroc) as auroc_pooled,
  _ratio(_exact_sum(weight * auroc), _exact_sum(weight)) as auroc_within,
  _clamp01(auroc_within - _z95() * _ratio(sqrt(_exact_sum(pow(weight * chance_se, 2))), _exact_sum(weight))) as auroc_within_low,
  arg_min(part, (auroc, part)) filter (falls_short) as weak_part,
  min(auroc) filter (falls_short) as weak_part_auroc,
  coalesce(auroc_within_low > 0.5, false) and weak_part is null as ranking_holds,
  min(part) filter (verdict = 'miscalibrated') as miscalibrated_part,
  bool_or(is_synthetic) as is_synthetic
from compared
group by task_family, signal_source, model_family, model
order by task_family, signal_source, model_family, model;

create or replace view pooling as from _pooling('metrics_by_model');

comment on view pooling is 'One row per task family, signal source and model that pools several routes, runs or periods: whether its figures hold within them.';
comment on column pooling.n_parts is 'Combinations of route, run and week (or day) that have an outcome. A run or period needs ten episodes.';
comment on column pooling.auroc_pooled is 'The AUROC over all parts together, as in metrics_by_model.';
comment on column pooling.auroc_within is 'The AUROC when a success is compared only with failures of its own part.';
comment on column pooling.auroc_within_low is 'Lower end of the 95% interval of auroc_within, from its spread under chance.';
comment on column pooling.weak_part is 'The weakest part that is shown to rank worse than the whole and is not shown to reach an AUROC of 0.6.';
comment on column pooling.weak_part_auroc is 'The AUROC of that part.';
comment on column pooling.ranking_holds is 'Whether the signal beats chance within the parts, and there is no weak_part.';
comment on column pooling.miscalibrated_part is 'A part whose own verdict is miscalibrated.';
