-- Whether an agent can be left alone, from outcomes, endings and costs. It needs no confidence.

create or replace macro agent_reliability_by(slicing := [], source := 'episodes') as table
with counted as (
  select
    *,
    n_blocked + n_needs_input + n_stopped + n_crashed as n_no_claim,
    n_done_checked / _design_effect_of(false_claim_sums) as n_checked_effective,
    n_ended / _design_effect_of(no_claim_sums) as n_ended_effective
  from _run_counts(slicing, source)
),
spent as (from _accepted_per_unit(slicing, source))
select
  unnest(labels),
  n_runs,
  first_try.n_tasks,
  evidence,
  pass_hat_k as pass_1,
  pass_hat_k_low as pass_1_low,
  pass_hat_k_high as pass_1_high,
  counted.n_accepted,
  n_unknown,
  n_mixed,
  _ratio(n, n_runs) as outcome_coverage,
  pass_hat_k_min as pass_1_min,
  pass_hat_k_max as pass_1_max,

  n_done_claims,
  n_false_done,
  n_done_claims - n_done_checked as n_done_unresolved,
  _ratio(n_false_done, n_done_checked) as false_done_rate,
  _wilson_low(false_done_rate, n_checked_effective) as false_done_rate_low,
  _wilson_high(false_done_rate, n_checked_effective) as false_done_rate_high,
  _ratio(n_false_done, n_done_claims) as false_done_rate_min,
  _ratio(n_false_done + n_done_unresolved, n_done_claims) as false_done_rate_max,
  false_done_rate_by_task,

  n_no_claim,
  n_runs - n_ended as n_ending_unknown,
  _ratio(n_no_claim, n_ended) as no_claim_rate,
  _wilson_low(no_claim_rate, n_ended_effective) as no_claim_rate_low,
  _wilson_high(no_claim_rate, n_ended_effective) as no_claim_rate_high,
  if(n_ended > 0, n_no_claim / n_runs, null) as no_claim_rate_min,
  if(n_ended > 0, (n_no_claim + n_ending_unknown) / n_runs, null) as no_claim_rate_max,
  n_blocked,
  n_needs_input,
  n_stopped,
  n_crashed,

  money.unit as currency,
  money.total is null and n_cost_unknown < n_runs as has_mixed_currencies,
  n_cost_unknown,
  money.total as total_cost,
  _ratio(money.total, n_runs - n_cost_unknown) as mean_cost,
  _ratio(money.total, money.n_accepted) as cost_per_accepted,
  _ratio(1, money.rate_high) as cost_per_accepted_low,
  _ratio(1, money.rate_low) as cost_per_accepted_high,
  _ratio(money.total, counted.n_accepted + n_unresolved) as cost_per_accepted_min,
  money.rate as accepted_per_cost,
  money.rate_low as accepted_per_cost_low,
  money.rate_high as accepted_per_cost_high,

  n_seconds_unknown,
  clock.total as total_hours,
  clock.rate as accepted_per_hour,
  clock.rate_low as accepted_per_hour_low,
  clock.rate_high as accepted_per_hour_high,
  _ratio(counted.n_accepted + n_unresolved, clock.total) as accepted_per_hour_max,

  n_routes,
  n_synthetic,
  n_synthetic > 0 as is_synthetic
from _agent_slices(slicing, source)
join counted using (slice_id)
join _slice_pass_rates(slicing, source, 1) as first_try using (slice_id)
left join (from spent where resource = 'cost') as money using (slice_id)
left join (from spent where resource = 'time') as clock using (slice_id)
order by labels;
comment on macro table agent_reliability_by is 'agent_reliability per task family, model and the columns in slicing, such as agent_reliability_by([''currency'']). source names a table shaped like episodes.';

create or replace view agent_reliability as from agent_reliability_by([]);

comment on view agent_reliability is 'One row per task family and model. Each episode is a run. Intervals take tasks, not runs, as the sample.';
comment on column agent_reliability.n_runs is 'All runs, resolved or not.';
comment on column agent_reliability.n_tasks is 'Tasks with a run that ended in success or failure. A run without a task_id is a task of its own.';
comment on column agent_reliability.pass_1 is 'pass@1: the mean over tasks of the share of resolved runs that succeeded.';
comment on column agent_reliability.pass_1_low is 'Lower end of the 95% interval of pass_1.';
comment on column agent_reliability.pass_1_high is 'Upper end of that interval.';
comment on column agent_reliability.n_accepted is 'Runs whose outcome is success.';
comment on column agent_reliability.n_unknown is 'Runs whose outcome is unknown.';
comment on column agent_reliability.n_mixed is 'Runs whose outcome is mixed. Like the unknown ones they are unresolved: counted, but not scored.';
comment on column agent_reliability.outcome_coverage is 'Share of the runs that ended in success or failure.';
comment on column agent_reliability.pass_1_min is 'pass@1 of all tasks if every unresolved run failed.';
comment on column agent_reliability.pass_1_max is 'pass@1 of all tasks if every unresolved run succeeded.';
comment on column agent_reliability.n_done_claims is 'Runs in which the agent claimed completion.';
comment on column agent_reliability.n_false_done is 'Claims whose outcome is failure.';
comment on column agent_reliability.n_done_unresolved is 'Claims whose outcome is unknown or mixed.';
comment on column agent_reliability.false_done_rate is 'Share of the resolved claims that were false. Null without such a claim.';
comment on column agent_reliability.false_done_rate_low is 'Lower end of the 95% interval of false_done_rate.';
comment on column agent_reliability.false_done_rate_high is 'Upper end of that interval.';
comment on column agent_reliability.false_done_rate_min is 'Share of all claims that were false, if every unresolved one was true.';
comment on column agent_reliability.false_done_rate_max is 'The same if every unresolved one was false.';
comment on column agent_reliability.false_done_rate_by_task is 'The mean of each task''s false-done rate, which extra runs of an easy task cannot lower.';
comment on column agent_reliability.n_no_claim is 'Runs that ended blocked, needing input, stopped or crashed. run_endings gives the reasons.';
comment on column agent_reliability.n_ending_unknown is 'Runs with neither an ending nor a stop_reason.';
comment on column agent_reliability.no_claim_rate is 'n_no_claim as a share of the runs that record how they ended.';
comment on column agent_reliability.no_claim_rate_low is 'Lower end of the 95% interval of no_claim_rate.';
comment on column agent_reliability.no_claim_rate_high is 'Upper end of that interval.';
comment on column agent_reliability.no_claim_rate_min is 'The share of all runs, if every run with an unknown ending made a claim.';
comment on column agent_reliability.no_claim_rate_max is 'The share of all runs, if none of them did.';
comment on column agent_reliability.n_blocked is 'Runs in which the agent said that it could not go on.';
comment on column agent_reliability.n_needs_input is 'Runs that ended with a question.';
comment on column agent_reliability.n_stopped is 'Runs that their harness stopped.';
comment on column agent_reliability.n_crashed is 'Runs that ended in an error.';
comment on column agent_reliability.currency is 'The unit of the cost figures.';
comment on column agent_reliability.has_mixed_currencies is 'Costs come in several currencies, so the cost figures are null. Use agent_reliability_by([''currency'']).';
comment on column agent_reliability.n_cost_unknown is 'Runs without a cost. They are left out of the cost figures, not counted as free.';
comment on column agent_reliability.total_cost is 'The sum of the known costs.';
comment on column agent_reliability.mean_cost is 'The mean of the known costs.';
comment on column agent_reliability.cost_per_accepted is 'total_cost, failed and unresolved runs included, over the accepted runs that have a cost.';
comment on column agent_reliability.cost_per_accepted_low is 'Lower end of a cautious 95% interval of cost_per_accepted. Null below two tasks.';
comment on column agent_reliability.cost_per_accepted_high is 'Upper end of that interval. Null also when no run was accepted.';
comment on column agent_reliability.cost_per_accepted_min is 'The figure if every unresolved run succeeded and every unknown cost was 0. Unknown costs allow no upper bound.';
comment on column agent_reliability.accepted_per_cost is 'Accepted runs per unit of currency, among the runs that have a cost.';
comment on column agent_reliability.accepted_per_cost_low is 'Lower end of a cautious 95% interval of accepted_per_cost. Null below two tasks.';
comment on column agent_reliability.accepted_per_cost_high is 'Upper end of that interval.';
comment on column agent_reliability.n_seconds_unknown is 'Runs without a duration. They are left out of the time figures.';
comment on column agent_reliability.total_hours is 'The sum of the known durations. Runs in parallel each count in full.';
comment on column agent_reliability.accepted_per_hour is 'Accepted runs per hour of run time, among the runs that have a duration.';
comment on column agent_reliability.accepted_per_hour_low is 'Lower end of a cautious 95% interval of accepted_per_hour. Null below two tasks.';
comment on column agent_reliability.accepted_per_hour_high is 'Upper end of that interval.';
comment on column agent_reliability.accepted_per_hour_max is 'The figure if every unresolved run succeeded and every unknown duration was 0.';
comment on column agent_reliability.n_routes is 'Distinct routes pooled in this row. agent_reliability_by([''route'']) keeps them apart.';
comment on column agent_reliability.is_synthetic is 'Whether any run of this task family and model is synthetic.';

create or replace view run_endings as
select
  task_family,
  model,
  ending,
  stop_reason,
  count(*) as n_runs,
  count(*) / sum(count(*)) over (partition by task_family, model) as share,
  count(*) filter (y = 1) as n_accepted,
  count(*) filter (y = 0) as n_failed,
  count(*) - count(y) as n_unresolved,
  bool_or(is_synthetic) as is_synthetic
from episodes
group by task_family, model, ending, stop_reason
order by task_family, model, n_runs desc, ending, stop_reason;

comment on view run_endings is 'One row per task family, model, ending and stop reason: why runs ended, and how they turned out.';
comment on column run_endings.n_runs is 'Runs that ended this way.';
comment on column run_endings.share is 'Their share of all runs of the task family and model.';
comment on column run_endings.n_failed is 'Runs whose outcome is failure.';
comment on column run_endings.n_unresolved is 'Runs whose outcome is unknown or mixed.';
comment on column run_endings.is_synthetic is 'Whether any of these runs is synthetic.';
