-- The gate's tests. Each stake is fixed, so the order of the episodes does not matter, and an unseen result is given
-- its worst value, so a late or missing outcome can only lower the evidence.

-- What a fixed stake grows to when bet, row after row, on d exceeding margin. A null d counts as -1.
create or replace macro _betting_wealth(d, margin, stake) as
  exp(least(100, coalesce(_exact_sum(ln(1 + stake * (coalesce(d::double, -1) - margin) / (1 + margin::double))), 0)));

-- Evidence that the mean of d, within [-1, 1], exceeds margin. If it does not, the chance of ever reaching x is at most
-- 1/x. Capped at 1e9.
create or replace macro _e_value(d, margin) as
  least(1e9, (
    _betting_wealth(d, margin, 0.05) + _betting_wealth(d, margin, 0.1) + _betting_wealth(d, margin, 0.2)
      + _betting_wealth(d, margin, 0.4) + _betting_wealth(d, margin, 0.8)
  ) / 5);

create or replace macro _gate_conditions(registration, covered) as table
with families as materialized (
  from _gate_families(registration)
),
decided as materialized (
  select
    task_family, control, y, plain_control, plain_outcome, shadow_control, shadow_outcome, is_changed,
    -- The policy steers nothing yet, so where no plain path is logged, the actual one is plain.
    coalesce(plain_control, control) as plain_action,
    coalesce(nullif(case when score >= threshold then above when score < threshold then below end, 'plain'), plain_action) as action,
    _result_of(action, control, y, plain_control, plain_outcome, shadow_control, shadow_outcome) as result,
    not is_changed and score is not null and coalesce(y, _to_label(plain_outcome), _to_label(shadow_outcome)) is not null as has_outcome,
    -- Withholding is given no saving, since none was seen.
    if(
      (action = control or _is_withholding(action)) and episode.currency is not distinct from families.currency,
      _within_one((plain_cost - actual_cost) / cost_cap),
      null
    ) as cost_saved
  from query_table(covered) as episode
  join families using (task_family)
  where treatment = 'counted'
),
-- Benefit, safety and liveness are one test with different worths for success, withholding and failure.
tests as materialized (
  select task_family, required_e_value, unnest(test)
  from (
    select task_family, required_e_value, has_costs, unnest([
      {'step': 1, 'condition': 'beats_plain', 'baseline': 'plain', 'margin': margins.benefit, 'worth': utilities},
      (2, 'beats_naive', above, 0, utilities),
      (3, 'beats_naive', below, 0, utilities),
      (4, 'safety', 'plain', -margins.safety, (1, 1, 0)),
      (5, 'cost', 'plain', -margins.cost, null),
      (6, 'liveness', 'plain', -margins.liveness, (1, 0, 1))
    ]) as test
    from families
  )
  where (test.condition, test.baseline) <> ('beats_naive', 'plain') and (has_costs or test.condition <> 'cost')
),
differences as (
  select
    task_family,
    step,
    margin,
    if(baseline = 'plain', plain_action, baseline) as rival,
    _result_of(rival, control, y, plain_control, plain_outcome, shadow_control, shadow_outcome) as rival_result,
    case
      when is_changed then -1
      when condition = 'cost' then coalesce(cost_saved, -1)
      when action = rival then 0
      else _utility_of(action, result, 0, worth.success, worth.withhold, worth.failure)
        - _utility_of(rival, rival_result, 1, worth.success, worth.withhold, worth.failure)
    end as d,
    case
      when is_changed then false
      when condition = 'cost' then cost_saved is not null
      when condition = 'liveness' or action = rival then true
      else (_is_withholding(action) or result is not null) and (_is_withholding(rival) or rival_result is not null)
    end as is_exact
  from decided
  join tests using (task_family)
),
tested as (
  select task_family, step, count(*) as n, count(*) filter (is_exact) as n_exact, _mean_of(d) as gain_min, _e_value(d, margin) as evidence
  from differences
  group by task_family, step
),
conditions as (
  select
    task_family, 0 as step, 'outcomes' as condition, null as baseline,
    count(action) as n, count(*) filter (has_outcome) as n_exact, null as gain_min, null as margin,
    n_exact::double as evidence, any_value(families.min_outcomes)::double as required
  from families
  left join decided using (task_family)
  group by task_family
  union all
  select
    task_family, step, condition, if(baseline = 'plain', baseline, 'always ' || baseline),
    coalesce(n, 0), coalesce(n_exact, 0), gain_min, margin, coalesce(evidence, 1), required_e_value
  from tests
  left join tested using (task_family, step)
)
select
  task_family,
  condition,
  baseline,
  if(evidence >= required, 'met', 'insufficient_evidence') as status,
  evidence,
  required,
  n,
  n_exact,
  gain_min,
  margin
from conditions
order by task_family, step;
