-- What stands out in the other views. Whether answers meet the target is for `trust` to say, and is not repeated here.

-- The stand-ins for views that can have no row hold only the columns that are read below.
create or replace view _no_periods as
select
  '' as task_family, '' as model, '' as signal_source, '' as period_kind, '' as period, 0::bigint as period_number, 0::bigint as n,
  0e0 as success_rate, 0e0 as wilson_low, 0e0 as wilson_high, 0e0 as auroc, false as alarm, '' as worse_figure, false as is_synthetic
where false;

create or replace view _no_pooling as
select
  '' as task_family, '' as model, '' as model_family, '' as signal_source, 0e0 as auroc_within, 0e0 as auroc_within_low,
  '' as weak_part, 0e0 as weak_part_auroc, '' as miscalibrated_part
where false;

create or replace view _no_ranks as
select '' as task_family, '' as model, 0e0 as value, 0 as rank, 0 as rank_low, 0::bigint as n_models, 0::bigint as n_tasks, false as is_synthetic
where false;

create or replace view _no_findings as
select
  '' as finding, '' as task_family, '' as model, '' as model_family, '' as signal_source, '' as figure,
  0e0 as value, 0e0 as value_low, 0e0 as value_high, 0::bigint as n, '' as part, 0e0 as part_value, 0::bigint as n_rivals,
  false as is_resolved_only, false as is_fitted, false as is_synthetic, 0::bigint as n_failure, 0::bigint as n_without_ending,
  0::bigint as n_others, 0::bigint as n_left_out, false as is_doubted, 0e0 as weight
where false;

create or replace view _ranks_by_success as from ranks_by([], 'success_rate');

-- stage: select exists(from _parts)
create or replace macro _is_divided() as true;

-- stage
create or replace view _periods as from query_table(if(_has_periods(), 'drift', '_no_periods'));

-- stage
create or replace view _pooled_signals as from query_table(if(_is_divided(), 'pooling', '_no_pooling'));

-- stage
create or replace view _success_ranks as from query_table(if(_has_rivals(), '_ranks_by_success', '_no_ranks'));

-- Each signal that has an outcome gets one finding on its ranking and, if it is a probability, one on its calibration.
create or replace view _signal_findings as
with worsened as (
  select
    hash(task_family, model, signal_source) as signal_key,
    arg_max(period_kind || ' ' || period, period_number) as worse_period,
    first(auroc order by period_number desc) as worse_auroc
  from _periods
  where worse_figure in ('auroc', 'brier')
  group by all
),
slices as (
  select
    *,
    is_current is not null as is_fitted,
    ranking_verdict = 'better_than_chance' as beats_chance,
    _is_nearly_perfect(auroc) and (is_fitted or beats_chance) as is_doubted,
    -- The unknown outcomes make most pairs when they even out the two classes. Each such pair may be ranked wrongly.
    least(greatest(n_episodes / 2, n_success), n_success + n_episodes - n) as evenest_successes,
    _ratio(n_success * (n - n_success), evenest_successes * (n_episodes - evenest_successes)) as known_share,
    n = n_episodes
      or coalesce(known_share * greatest(coalesce(auroc_low, auroc), 1 - coalesce(auroc_high, auroc)) > 0.5, false)
      as survives_unknowns
  from (select *, hash(task_family, model, signal_source) as signal_key from _model_metrics where n > 0)
  left join worsened using (signal_key)
  left join (select hash(task_family, model, signal_source) as signal_key, is_current, uses_record from fitted_signals) using (signal_key)
  left join (
    select
      hash(task_family, signal_source, model_family, model) as slice_id,
      auroc_within, auroc_within_low, weak_part, weak_part_auroc, miscalibrated_part
    from _pooled_signals
  ) using (slice_id)
),
ranking as materialized (
  select
    case
      when not is_current then 'stale_fit'
      when ranking_verdict = 'inverted' then 'inverted'
      when n_distinct = 1 and n_tasks >= _min_outcomes() then 'constant'
      when worse_period is not null then if(beats_chance and coalesce(auroc_within_low, 1) > 0.5, 'ranks_but_worse', 'got_worse')
      when beats_chance and auroc_within_low <= 0.5 then 'ranks_only_pooled'
      -- The record is the cause only if nothing else is as good without it.
      when is_doubted then if(bool_or(is_doubted and uses_record is not true) over (partition by task_family, model), 'nearly_perfect', 'fixed_by_task')
      when beats_chance and weak_part is not null then 'ranks_unevenly'
      when beats_chance and auroc < _weak_auroc() then 'ranks_weakly'
      when beats_chance then if(uses_record, 'ranks_by_record', 'ranks')
      -- With a handful of failures, an interval around 0.5 says more about the sample than about the signal.
      when least(n_success, n - n_success) * n_effective / n >= _min_outcomes() and 0.5 between auroc_low and auroc_high
        then 'near_chance'
      else 'ranking_unknown'
    end as finding,
    task_family, model, model_family, signal_source,
    'auroc' as figure, auroc as value, auroc_low as value_low, auroc_high as value_high, n, n - n_success as n_failure,
    case when finding in ('ranks_but_worse', 'got_worse') then worse_period when finding = 'ranks_unevenly' then weak_part end as part,
    case
      when finding in ('ranks_but_worse', 'got_worse') then worse_auroc
      when finding = 'ranks_unevenly' then weak_part_auroc
      when finding = 'ranks_only_pooled' then auroc_within
    end as part_value,
    ranking_verdict <> 'insufficient_evidence' and not survives_unknowns as is_resolved_only,
    is_fitted, is_synthetic,
    case when is_doubted then auroc when finding in ('ranks', 'ranks_by_record', 'ranking_unknown') then coalesce(auroc_low, 0) else -auroc end as weight
  from slices
),
calibration as (
  select
    case
      when verdict = 'insufficient_evidence' then 'calibration_unknown'
      when verdict = 'miscalibrated' and mean_confidence > wilson_high then 'overconfident'
      when verdict = 'miscalibrated' and mean_confidence < wilson_low then 'underconfident'
      when verdict = 'miscalibrated' then 'miscalibrated'
      when coalesce(miscalibrated_part, worse_period) is not null then 'calibrated_only_pooled'
      else 'calibrated'
    end as finding,
    task_family, model, model_family, signal_source,
    'ece' as figure, ece as value, ece_low as value_low, ece_high as value_high, n,
    if(finding = 'calibrated_only_pooled', coalesce(miscalibrated_part, worse_period), null) as part,
    verdict <> 'insufficient_evidence' and worst_case_verdict <> verdict as is_resolved_only,
    is_fitted, is_synthetic, is_doubted,
    if(finding = 'calibrated', -ece_high, ece_low) as weight
  from slices
  where kind = 'probability' and is_current is not false
),
-- The ends of the field. A rival is a signal whose interval overlaps.
logged as materialized (
  select
    *,
    finding <> 'ranking_unknown' and value is not null as is_judged,
    coalesce(value_low, if(is_judged, value, 0)) as low,
    coalesce(value_high, if(is_judged, value, 1)) as high,
    count(*) over (partition by task_family) - 1 as n_others
  from ranking
  where not is_fitted
),
judged as (from logged where is_judged qualify count(*) over (partition by task_family) > 1),
ends as (
  (from judged where finding = 'ranks' qualify row_number() over (partition by task_family order by value desc, model, signal_source) = 1)
  union all by name
  select *, true as is_worst from judged qualify row_number() over (partition by task_family order by value, model desc, signal_source desc) = 1
)
from ranking
union all by name
from calibration
union all by name
select
  * exclude (is_judged, low, high, is_worst) replace (if(is_worst, 'worst_confidence', 'best_confidence') as finding, 0 as weight),
  (
    select count(*) - 1 from logged
    where logged.task_family = ends.task_family and if(is_worst, logged.low <= ends.high, logged.high >= ends.low)
  ) as n_rivals,
  (
    select count(*) from logged
    where logged.task_family = ends.task_family and if(is_worst, logged.value < ends.value, logged.value > ends.value)
  ) as n_left_out
from ends;

create or replace view _model_findings as
with models as materialized (
  select task_family, model, count(*) as n_episodes, count(y) as n_resolved, count(distinct route) as n_routes, bool_or(is_synthetic) as is_synthetic,
    count(y) filter (ending = 'done') as n_claims,
    count(*) filter (ending = 'done' and y = 0) as n_false_claims,
    count(y) filter (ending is null and _is_answer(control, ending, stop_reason, true)) as n_without_ending
  from episodes
  group by task_family, model
),
logged as (
  select agent_key, max(n_forecasts) as n_logged
  from (
    select hash(task_family, model) as agent_key, sum(n_forecasts) as n_forecasts
    from _model_labels
    where hash(task_family, model, signal_source) not in (select hash(task_family, model, signal_source) from fitted_signals)
    group by task_family, model, signal_source
  )
  group by agent_key
),
gaps as (
  select task_family, model, n_episodes as n, is_synthetic, unnest([
    {'finding': 'outcomes_missing', 'figure': 'share', 'value': 1 - n_resolved / n_episodes},
    ('confidence_missing', 'share', if(n_resolved > 0, 1 - coalesce(n_logged, 0) / n_episodes, 0)),
    ('routes_pooled', 'routes', if(n_routes > 1 and n_resolved > 0, n_routes, 0))
  ], max_depth := 2)
  from models
  left join logged on agent_key = hash(task_family, model)
),
-- A signal that got worse has a finding of its own.
changes as (
  select
    if(worse_figure = 'success_rate', 'success_fell', 'changed') as finding,
    task_family, model, 'success_rate' as figure, success_rate as value, wilson_low as value_low, wilson_high as value_high, n,
    period_kind || ' ' || period as part, is_synthetic
  from _periods
  where alarm
  window agent as (partition by task_family, model)
  qualify (worse_figure = 'success_rate' or count(worse_figure) over agent = 0)
    and row_number() over (agent order by worse_figure = 'success_rate' desc nulls last, period_number desc, n desc, signal_source) = 1
),
best as materialized (
  select
    'best_model' as finding, task_family, model, 'success_rate' as figure, value, n_tasks as n, is_synthetic,
    count(*) filter (rank_low = 1) over (partition by task_family) - 1 as n_rivals,
    count(*) over (partition by task_family) - 1 as n_others
  from _success_ranks
  where value is not null and n_models > 1
  qualify row_number() over (partition by task_family order by rank, model) = 1
),
unranked as (
  select task_family, bool_or(is_synthetic) as is_synthetic, count(*) as n_models
  from models anti join best using (task_family)
  where n_resolved > 0 and model is not null
  group by task_family
  having count(*) > 1
),
shared as (
  select task_family, count(*) as n_shared
  from (
    select task_family from episodes semi join unranked using (task_family)
    where y is not null and task_id is not null
    group by task_family, task_id
    having min(model) < max(model)
  )
  group by task_family
)
select *, value as weight from gaps where value >= 0.1 - 1e-12
union all by name
select
  'endings_missing' as finding, task_family, model, 'false_claim_rate' as figure, n_false_claims / n_claims as value, n_claims as n,
  n_false_claims as n_failure, n_without_ending, is_synthetic, n_without_ending as weight
from models
where n_claims > 0 and n_without_ending > 0
union all by name
from changes
union all by name
from best
union all by name
select
  if(n_shared is null, 'no_shared_task', 'few_shared_tasks') as finding, task_family, 'models' as figure, n_models as value,
  coalesce(n_shared, 0) as n, is_synthetic
from unranked
left join shared using (task_family);

create or replace view findings as
with found as (
  from _no_findings
  union all by name
  from query_table(if(_has_scores(), '_signal_findings', '_no_findings'))
  union all by name
  from _model_findings
),
kinds as (
  select
    ['inverted', 'ranks_but_worse', 'got_worse', 'success_fell', 'overconfident', 'underconfident', 'miscalibrated', 'constant'] as problems,
    ['nearly_perfect', 'fixed_by_task', 'no_shared_task', 'few_shared_tasks', 'changed', 'outcomes_missing', 'endings_missing',
      'confidence_missing', 'routes_pooled', 'stale_fit', 'ranks_only_pooled', 'ranks_unevenly', 'calibrated_only_pooled',
      'near_chance', 'ranks_weakly', 'ranking_unknown', 'calibration_unknown'] as open_questions,
    ['ranks', 'ranks_by_record', 'calibrated'] as good,
    ['best_model', 'best_confidence', 'worst_confidence'] as notes
)
select
  case
    when finding in problems then 'problem'
    when finding in notes then 'note'
    when finding in good and not is_resolved_only and is_doubted is not true then 'good'
    else 'open'
  end as level,
  found.* exclude (weight, is_doubted) replace (coalesce(is_resolved_only, false) as is_resolved_only, coalesce(is_fitted, false) as is_fitted),
  n_rivals > n_others / 2 as is_too_close
from found, kinds
order by
  list_position(['problem', 'open', 'good', 'note'], level), list_position(problems || open_questions || good || notes, finding),
  is_synthetic, round(weight, 9) desc, task_family, model, model_family, signal_source;

comment on view findings is 'One row per thing that stands out about a task family, a model or a signal: problems first, and the clearest case first within each kind.';
comment on column findings.level is 'problem, open (the data cannot settle it), good or note.';
comment on column findings.finding is 'What was found, such as overconfident or ranks_but_worse. Each signal with an outcome has one on its ranking and, if it is a probability, one on its calibration.';
comment on column findings.figure is 'What value is: auroc, ece, success_rate, false_claim_rate, the share of the episodes that it concerns, or a number of routes or models.';
comment on column findings.value is 'The figure, as in the view that it comes from.';
comment on column findings.value_low is 'Its lower bound, where it has one.';
comment on column findings.value_high is 'Its upper bound.';
comment on column findings.n is 'The outcomes behind the figure. For a share or routes, all episodes; for a comparison of models, their shared tasks.';
comment on column findings.part is 'The route, run or period in which the finding shows.';
comment on column findings.part_value is 'The AUROC in that part; for ranks_only_pooled, within the parts.';
comment on column findings.n_rivals is 'For a best or worst: how many other models, or signals, could hold that place. 0 means that it is certain.';
comment on column findings.n_others is 'How many others it was compared with.';
comment on column findings.is_too_close is 'Whether over half of them could hold the place. The report then names none.';
comment on column findings.n_left_out is 'Signals with a still higher, or lower, AUROC, which were passed over because their evidence is thin or in doubt.';
comment on column findings.n_failure is 'For an AUROC or a false_claim_rate: the failures among the n.';
comment on column findings.n_without_ending is 'For endings_missing: the checked answers that are no claim of "done", and count because they have no ending.';
comment on column findings.is_resolved_only is 'Whether the unknown outcomes could overturn it. Such a finding is never good.';
comment on column findings.is_fitted is 'Whether the signal is metacog''s own forecast, and not something that the agent logged.';
