-- What followed each control. The agent chose the control, so a gap between two rows is not an effect of choosing it.

create or replace macro control_effects_by(slicing := [], source := 'episodes') as table
with labelled as not materialized (
  select
    struct_pack(*columns(['task_family'] || slicing::varchar[])) as labels,
    task_id, control, y, answer_y, currency, actual_cost, plain_cost, expected_cost, calls, plain_calls, is_synthetic
  from _answered(source)
),
_results as (select hash(labels, control) as slice_id, task_id, y as value from labelled),
_answers as (select hash(labels, control) as slice_id, task_id, answer_y as value from labelled),
counted as (
  select
    labels,
    control,
    count(*) as n_episodes,
    count(y) as n,
    count(*) filter (y = 1) as n_success,
    count(answer_y) as n_answer_known,
    count(*) filter (answer_y = 1) as n_answer_right,
    -- A cost without a currency is a unit of its own.
    count(distinct coalesce(currency, '')) filter (actual_cost is not null) as n_currencies,
    min(currency) filter (actual_cost is not null) as first_currency,
    count(actual_cost) as n_cost,
    _exact_sum(actual_cost) as cost_sum,
    count(actual_cost - plain_cost) as n_cost_vs_plain,
    _mean_of(actual_cost - plain_cost) as cost_over_plain,
    count(actual_cost - expected_cost) as n_cost_vs_expected,
    _mean_of(actual_cost - expected_cost) as cost_over_expected,
    count(calls) as n_calls_known,
    _mean_of(calls) as mean_calls,
    count(calls - plain_calls) as n_calls_vs_plain,
    _mean_of(calls - plain_calls) as calls_vs_plain,
    bool_or(is_synthetic) as is_synthetic
  from labelled
  group by labels, control
)
select
  unnest(labels),
  control,
  n_episodes,
  _ratio(n_episodes, sum(n_episodes) over (partition by labels)) as coverage,
  n,
  coalesce(results.n_effective, 0) as n_effective,
  _ratio(n, n_episodes) as outcome_coverage,
  n_success,
  _ratio(n_success, n) as success_rate,
  _wilson_low(success_rate, results.n_effective) as wilson_low,
  _wilson_high(success_rate, results.n_effective) as wilson_high,
  _is_withholding(control) as is_withheld,
  n_answer_known,
  _ratio(n_answer_right, n_answer_known) as answer_accuracy,
  _wilson_low(answer_accuracy, answers.n_effective) as answer_accuracy_low,
  _wilson_high(answer_accuracy, answers.n_effective) as answer_accuracy_high,
  if(is_withheld, n_answer_known - n_answer_right, null) as n_right_withholding,
  if(is_withheld, n_answer_right, null) as n_needless_withholding,
  if(is_withheld, n_episodes - n_answer_known, null) as n_unknown_withholding,
  if(n_currencies = 1, first_currency, null) as currency,
  n_currencies,
  n_cost,
  if(n_currencies = 1, _ratio(cost_sum, n_cost), null) as mean_cost,
  if(n_currencies = 1 and n_cost = n_episodes, cost_sum, null) as total_cost,
  n_cost_vs_plain,
  if(n_currencies = 1, cost_over_plain, null) as cost_vs_plain,
  n_cost_vs_expected,
  if(n_currencies = 1, cost_over_expected, null) as cost_vs_expected,
  n_calls_known,
  mean_calls,
  n_calls_vs_plain,
  calls_vs_plain,
  is_synthetic
from counted
left join (select slice_id, n_effective from _design_effects(_results)) as results on results.slice_id = hash(labels, control)
left join (select slice_id, n_effective from _design_effects(_answers)) as answers on answers.slice_id = hash(labels, control)
order by labels, control;
comment on macro table control_effects_by is 'control_effects per task family and the columns in slicing, such as control_effects_by([''model'']). source names a table shaped like episodes.';

create or replace view control_effects as from control_effects_by([]);

comment on view control_effects is 'One row per task family and control really taken. Rows cover different episodes: for an effect, see intervention_benefit.';
comment on column control_effects.n_episodes is 'Episodes with this control.';
comment on column control_effects.coverage is 'Their share of the family''s episodes.';
comment on column control_effects.n is 'Those that ended in success or failure.';
comment on column control_effects.success_rate is 'n_success / n, by the actual outcome. After withholding this is not what answering would have given.';
comment on column control_effects.is_withheld is 'Whether the control is abstain or defer.';
comment on column control_effects.n_answer_known is 'Episodes in which some path proceeded and has a binary outcome.';
comment on column control_effects.answer_accuracy is 'The share of those in which proceeding succeeded.';
comment on column control_effects.answer_accuracy_low is 'Lower end of the 95% Wilson interval of answer_accuracy.';
comment on column control_effects.answer_accuracy_high is 'Upper end of that interval.';
comment on column control_effects.n_right_withholding is 'Withheld, and proceeding failed on the plain or shadow path. Null for other controls.';
comment on column control_effects.n_needless_withholding is 'Withheld, and proceeding succeeded on the plain or shadow path.';
comment on column control_effects.n_unknown_withholding is 'Withheld, and what proceeding would have given was never seen.';
comment on column control_effects.currency is 'The unit of the costs; null when none is stated or there are several.';
comment on column control_effects.n_currencies is 'Above 1, the cost figures are null: use control_effects_by([''currency'']).';
comment on column control_effects.n_cost is 'Episodes with a known actual_cost.';
comment on column control_effects.mean_cost is 'Their mean cost.';
comment on column control_effects.total_cost is 'The cost of all episodes; null if any is unknown.';
comment on column control_effects.n_cost_vs_plain is 'Episodes with both actual_cost and plain_cost.';
comment on column control_effects.cost_vs_plain is 'Their mean of actual_cost - plain_cost.';
comment on column control_effects.n_cost_vs_expected is 'Episodes with both actual_cost and expected_cost.';
comment on column control_effects.cost_vs_expected is 'Their mean of actual_cost - expected_cost.';
comment on column control_effects.n_calls_known is 'Episodes with a known number of calls.';
comment on column control_effects.mean_calls is 'Their mean number of calls.';
comment on column control_effects.n_calls_vs_plain is 'Episodes with both calls and plain_calls.';
comment on column control_effects.calls_vs_plain is 'Their mean of calls - plain_calls.';
comment on column control_effects.is_synthetic is 'Whether any of these episodes is synthetic.';
