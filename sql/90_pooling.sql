-- Whether what a model's slice shows also holds within its routes, runs and periods (46_within_parts.sql).

-- A part is one route, run and week; or day, where all the episodes lie within two weeks. A run or period of fewer than
-- ten episodes does not divide anything, so that one run_id per episode leaves a slice whole.
-- kept stage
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

create or replace macro _weak_auroc() as 0.6;

create or replace view pooling as
with _divided as (from _in_parts('forecasts')),
_by_part as (select slice_id, task_id, score, y, _part as part_key, _part as part from _sliced(['model_family', 'model'], _divided))
select
  task_family, signal_source, model_family, model,
  n_parts,
  auroc as auroc_pooled,
  auroc_within,
  _clamp01(auroc_within - _z95() * auroc_within_se) as auroc_within_low,
  _weak_part(doubtful, auroc).part as weak_part,
  _weak_part(doubtful, auroc).auroc as weak_part_auroc,
  coalesce(auroc_within_low > 0.5, false) and weak_part is null as ranking_holds,
  if(kind = 'probability', miscalibrated_part, null) as miscalibrated_part,
  is_synthetic
from _within_rows(_by_part, _weak_auroc())
join _model_metrics using (slice_id)
order by task_family, signal_source, model_family, model;

comment on view pooling is 'One row per task family, signal source and model that pools several routes, runs or periods: whether its figures hold within them.';
comment on column pooling.n_parts is 'Combinations of route, run and week (or day) that have an outcome. A run or period needs ten episodes.';
comment on column pooling.auroc_pooled is 'The AUROC over all parts together, as in metrics_by_model.';
comment on column pooling.auroc_within is 'The AUROC when a success is compared only with failures of its own part.';
comment on column pooling.auroc_within_low is 'Lower end of the 95% interval of auroc_within, from its spread under chance.';
comment on column pooling.weak_part is 'The weakest part that is shown to rank worse than the whole and is not shown to reach an AUROC of 0.6.';
comment on column pooling.weak_part_auroc is 'The AUROC of that part.';
comment on column pooling.ranking_holds is 'Whether the signal beats chance within the parts, and there is no weak_part.';
comment on column pooling.miscalibrated_part is 'A part whose own verdict is miscalibrated.';
