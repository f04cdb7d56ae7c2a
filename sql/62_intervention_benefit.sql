-- The monitor's path against the plain one, episode by episode. What was never seen widens the bounds.

-- The utility of an action with its result. unseen, 0 or 1, stands in for a null result to give a bound.
create or replace macro _utility_of(action, result, unseen, success, withhold, failure) as
  case when _is_withholding(action) then withhold when coalesce(result, unseen) = 1 then success else failure end::double;

create or replace macro intervention_benefit_by(
  slicing := [], source := 'episodes', success := 1, withhold := 0.5, failure := 0
) as table
with paths as (
  select
    struct_pack(*columns(['task_family'] || slicing::varchar[])) as labels,
    task_id,
    is_synthetic,
    plain_control,
    shadow_control,
    coalesce(shadow_control, control) as tested_control,
    -- A path's own outcome comes first; without one, that of another path which took the same action.
    coalesce(
      _to_label(plain_outcome),
      _result_of(plain_control, control, y, plain_control, plain_outcome, shadow_control, shadow_outcome)
    ) as plain_y,
    coalesce(
      if(shadow_control is null, null, _to_label(shadow_outcome)),
      _result_of(tested_control, control, y, plain_control, plain_outcome, shadow_control, shadow_outcome)
    ) as tested_y
  from query_table(source)
  where if(
    0 <= failure and failure <= withhold and withhold <= success and success <= 1 and failure < success,
    true, error('utilities must satisfy 0 <= failure <= withhold <= success <= 1, with failure below success')
  )
),
differences as (
  select
    *,
    tested_control = plain_control and tested_y is not distinct from plain_y as is_same,
    if(is_same, 0, _utility_of(tested_control, tested_y, 0, success, withhold, failure)
      - _utility_of(plain_control, plain_y, 1, success, withhold, failure)) as d_min,
    if(is_same, 0, _utility_of(tested_control, tested_y, 1, success, withhold, failure)
      - _utility_of(plain_control, plain_y, 0, success, withhold, failure)) as d_max
  from paths
  where plain_control is not null
),
_at_worst as (select hash(labels) as slice_id, task_id, d_min as value from differences),
_at_best as (select hash(labels) as slice_id, task_id, d_max as value from differences),
repeated as (
  select slice_id, any_value(n_tasks) as n_tasks, min(n_effective) as n_effective
  from (from _design_effects(_at_worst) union all from _design_effects(_at_best))
  group by slice_id
),
averaged as (
  select
    labels,
    count(*) as n_paired,
    count(shadow_control) as n_shadow,
    count(*) filter (tested_control <> plain_control) as n_changed,
    count(*) filter (d_min = d_max) as n_exact,
    _mean_of(d_min) as benefit_min,
    _mean_of(d_max) as benefit_max,
    _mean_of(d_min * d_min) as square_min,
    _mean_of(d_max * d_max) as square_max,
    bool_or(is_synthetic) as is_synthetic
  from differences
  group by labels
),
bounded as (
  select
    *,
    (success - failure)::double as reach,
    greatest(-reach, _mean_difference_bound(benefit_min, square_min, n_effective, reach, -_z95())) as benefit_low,
    least(reach, _mean_difference_bound(benefit_max, square_max, n_effective, reach, _z95())) as benefit_high
  from averaged
  join (select labels, count(*) as n_episodes from paths group by labels) using (labels)
  join repeated on slice_id = hash(labels)
)
select
  unnest(labels),
  case
    when n_tasks < _min_outcomes() then 'insufficient_evidence'
    when benefit_low > 0 then 'helps'
    when benefit_high < 0 then 'harms'
    else 'insufficient_evidence'
  end as verdict,
  n_episodes,
  n_paired,
  n_effective,
  n_shadow,
  n_changed,
  _ratio(n_exact, n_paired) as exact_share,
  if(n_exact = n_paired, benefit_min, null) as benefit,
  benefit_min,
  benefit_max,
  benefit_low,
  benefit_high,
  success::double as utility_success,
  withhold::double as utility_withhold,
  failure::double as utility_failure,
  is_synthetic,
  if(verdict = 'insufficient_evidence', _n_needed(n_paired, n_tasks, coalesce(
    _growth_needed(benefit_min - benefit_low, benefit_min), _growth_needed(benefit_high - benefit_max, -benefit_max)
  )), null) as n_needed
from bounded
order by labels;
comment on macro table intervention_benefit_by is 'intervention_benefit for any slicing and utilities, such as intervention_benefit_by([''model''], withhold := 0.8). source names a table shaped like episodes.';

create or replace view intervention_benefit as from intervention_benefit_by([]);

comment on view intervention_benefit is 'One row per task family that logs a plain_control: the shadow path, or else the actual one, against the plain path.';
comment on column intervention_benefit.verdict is 'helps or harms when the whole interval is on one side of 0, otherwise insufficient_evidence.';
comment on column intervention_benefit.n_episodes is 'All episodes of the family.';
comment on column intervention_benefit.n_paired is 'Those with a plain_control. The figures describe these.';
comment on column intervention_benefit.n_effective is 'How many independent episodes would tell as much as the paired ones.';
comment on column intervention_benefit.n_shadow is 'Paired episodes in which the path under test is the shadow one; in the rest it is the actual one.';
comment on column intervention_benefit.n_changed is 'Paired episodes in which the two paths choose different actions.';
comment on column intervention_benefit.exact_share is 'Share of the paired episodes whose difference in utility is known exactly.';
comment on column intervention_benefit.benefit is 'Mean utility gained per episode. Null unless every difference is exact.';
comment on column intervention_benefit.benefit_min is 'The mean gain with every unseen result at its worst.';
comment on column intervention_benefit.benefit_max is 'The mean gain with every unseen result at its best.';
comment on column intervention_benefit.benefit_low is 'Lower end of a 95% interval that allows for both unseen results and sampling noise.';
comment on column intervention_benefit.benefit_high is 'Upper end of that interval.';
comment on column intervention_benefit.utility_success is 'The declared utility of a success.';
comment on column intervention_benefit.utility_withhold is 'The declared utility of abstaining or deferring.';
comment on column intervention_benefit.utility_failure is 'The declared utility of a failure.';
comment on column intervention_benefit.is_synthetic is 'Whether any paired episode is synthetic.';
