-- Control policies, replayed on the logged runs of each task. A policy decides by claims and scores, never by outcomes.
-- It gives each run of a task a chance to be run and a chance that its result stands, exact over all orders of the
-- runs. With n runs, of which m come after a run in the policy's order of preference or tie with it:
--
--   chance that k draws all lie among those m = C(m, k) / C(n, k)

-- The runs that a policy can draw. An answer replayed from a cache is no further try.
create or replace macro _policy_runs(slicing) as table
select
  hash(*columns(['task_family'] || slicing::varchar[])) as family_id,
  struct_pack(*columns(['task_family'] || slicing::varchar[])) as labels,
  episode_id, task_family, model, hash(task_id) as task, is_answer, y, actual_cost, currency, output_tokens, is_synthetic
from _with_answers('episodes')
where task_id is not null and y is not null and stop_reason is distinct from 'replayed'
qualify coalesce(ending, stop_reason) is not null or not bool_or(ending is not distinct from 'done') over (partition by task_family, model);

-- Per task, the runs that a policy cannot tell apart, with their means. A null signal_source goes by the claim alone.
create or replace macro _alike_runs(runs) as table
with scores as materialized (
  select episode_id, run.family_id, scored.model, signal_source, score
  from (select episode_id, task_family, model, signal_source, score from forecasts) as scored
  join query_table(runs) as run using (episode_id)
  -- A task's record is made of outcomes.
  anti join (from fitted_signals where uses_record or not is_current) as fit
    on hash(fit.task_family, fit.model, fit.signal_source) = hash(scored.task_family, scored.model, scored.signal_source)
  where is_answer
),
sources as (
  select hash(family_id, model) as agent_id, signal_source, quantile_disc(score, 0.5) as median_score from scores group by all
  union all
  select distinct hash(family_id, model), null, null from query_table(runs)
),
-- A run whose spending is unknown is taken to spend like the model's other runs on that task.
priced as (
  select
    * replace (
      coalesce(actual_cost, list_avg(list_sort(list(actual_cost) over same_task))) as actual_cost,
      coalesce(output_tokens, avg(output_tokens) over same_task) as output_tokens
    ),
    hash(family_id, model) as agent_id
  from query_table(runs)
  window same_task as (partition by family_id, model, task)
)
select
  priced.family_id, priced.model, task, sources.signal_source, median_score, is_answer, score,
  count(*) as n_alike,
  sum(n_alike) over same_task as n_runs,
  sum(n_alike) over (same_task order by is_answer, score nulls first rows unbounded preceding) as n_no_better,
  avg(y) as success,
  if(is_answer, 1 - success, 0) as false_claim,
  _mean_of(actual_cost) as cost,
  _mean_of(output_tokens) as tokens
from priced
join sources using (agent_id)
left join scores on scores.episode_id = priced.episode_id and scores.signal_source = sources.signal_source
group by priced.family_id, priced.model, task, sources.signal_source, median_score, is_answer, score
window same_task as (partition by priced.family_id, priced.model, task, sources.signal_source);

-- Per policy and task, what its first model gives. p_handed_on is the chance that the task goes to a second model.
create or replace macro _first_stage(alike, tries, below) as table
with planned as (
  select *, 'once' as policy, 1 as k from query_table(alike) where signal_source is null
  union all by name
  select *, if(signal_source is null, 'retry', 'best_of') as policy, unnest(range(2, tries + 1)) as k from query_table(alike)
  union all by name
  select *, 'escalate' as policy, 1 as k, if(signal_source is null, null, coalesce(below, median_score)) as threshold
  from query_table(alike)
),
chances as (
  select
    *,
    least(k, n_runs)::bigint as n_draws,
    _all_drawn(n_no_better, n_runs, n_draws) - _all_drawn(n_no_better - n_alike, n_runs, n_draws) as p_picked,
    policy = 'escalate' and not (is_answer and coalesce(score >= threshold, signal_source is null)) as is_handed_on,
    if(is_handed_on, 0, p_picked) as p_stands,
    case
      when policy <> 'retry' then n_draws * n_alike / n_runs
      when is_answer then p_picked
      -- The j-th try is such a run if the first j all are.
      else list_sum([_all_drawn(n_alike, n_runs, j) for j in range(1, n_draws + 1)])
    end as times_run
  from planned
)
select
  family_id, policy, model, k, signal_source, threshold, task,
  any_value(n_runs) as n_runs,
  bool_or(not is_answer) as has_no_claim,
  bool_or(is_handed_on and is_answer) as has_low_score,
  _exact_sum(p_picked - p_stands) as p_handed_on,
  _exact_sum(p_stands * success) as success,
  _exact_sum(p_stands * false_claim) as false_claim,
  _exact_sum(times_run * cost) as cost,
  _exact_sum(times_run * tokens) as tokens
from chances
group by family_id, policy, model, k, signal_source, threshold, task
window same_policy as (partition by family_id, policy, model, k, signal_source)
-- A policy that never acts, or that the repeats cannot play, gets no row.
qualify avg((any_value(chances.n_runs) >= k)::integer) over same_policy >= 0.5 and case
  when policy in ('once', 'best_of') then true
  when signal_source is null then bool_or(has_no_claim) over same_policy
  else bool_or(has_low_score) over same_policy
end;

-- The 95% margin of a mean over tasks. Scaling keeps the squares within the range of _exact_sum.
create or replace macro _task_margin(x) as
  _z95() * sqrt(_ratio(abs(_mean_of(pow(x / 1024, 2)) - pow(_mean_of(x / 1024), 2)), count(x) - 1)) * 1024;

-- Unlike greatest(), this leaves null as it is.
create or replace macro _at_least_zero(x) as if(x < 0, 0, x);

create or replace macro policies_by(slicing := [], tries := 3, below := null) as table
with _runs as materialized (from _policy_runs(slicing)),
_alike as materialized (from _alike_runs(_runs)),
first_stage as materialized (from _first_stage(_alike, tries, below::double)),
once as materialized (select family_id, model, task, success, false_claim, cost, tokens from first_stage where policy = 'once'),
strongest as (
  select family_id, model from once
  group by family_id, model
  qualify row_number() over (partition by family_id order by _mean_of(success) desc, model) <= 10
),
by_task as (
  select *, null::varchar as then_model from first_stage where policy <> 'escalate'
  union all by name
  select
    one.* replace (
      one.success + p_handed_on * other.success as success,
      one.false_claim + p_handed_on * other.false_claim as false_claim,
      one.cost + p_handed_on * other.cost as cost,
      one.tokens + p_handed_on * other.tokens as tokens
    ),
    other.model as then_model
  from first_stage as one
  join (from once semi join strongest using (family_id, model)) as other
    on one.family_id = other.family_id and one.task = other.task and one.model <> other.model
  where policy = 'escalate'
),
families as (
  select
    family_id, any_value(labels) as labels, count(distinct task) as n_family_tasks, bool_or(is_synthetic) as is_synthetic,
    if(count(distinct currency) = 1, any_value(currency), null) as currency,
    count(distinct currency) <= 1 as has_one_currency
  from _runs
  group by family_id
),
averaged as (
  select
    t.family_id, policy, t.model, then_model, k, signal_source, threshold,
    count(*) as n_tasks,
    count(*) filter (n_runs < k) as n_tasks_short,
    bit_xor(t.task) as task_set,
    _mean_of(t.success) as success_rate,
    _effective_tasks(n_tasks, _exact_sum(t.success), _exact_sum(t.success * t.success)) as n_success,
    _mean_of(t.false_claim) as false_claim_rate,
    _effective_tasks(n_tasks, _exact_sum(t.false_claim), _exact_sum(t.false_claim * t.false_claim)) as n_false_claim,
    if(policy = 'once', null, _mean_of(t.success - once.success)) as gain,
    _mean_of(pow(t.success - once.success, 2)) as gain_square,
    -- A mean over a few tasks that happen to have a price would mislead.
    if(count(t.cost) >= 0.9 * n_tasks, _mean_of(t.cost), null) as mean_cost,
    _task_margin(t.cost) as cost_margin,
    _ratio(_exact_sum(t.cost), _exact_sum(if(t.cost is null, null, once.cost))) as cost_growth,
    if(count(t.tokens) >= 0.9 * n_tasks, _mean_of(t.tokens), null) as output_tokens,
    _task_margin(t.tokens) as tokens_margin,
    _ratio(_exact_sum(t.tokens), _exact_sum(if(t.tokens is null, null, once.tokens))) as tokens_growth
  from by_task as t
  join once on hash(t.family_id, t.model, t.task) = hash(once.family_id, once.model, once.task)
  group by t.family_id, policy, t.model, then_model, k, signal_source, threshold
),
priced as (
  select
    *,
    if(has_one_currency, mean_cost, null) as cost,
    count(cost) over family > 0 and count(cost) over family >= count(output_tokens) over family as is_by_cost,
    round(if(is_by_cost, cost, output_tokens), 9) as price,
    round(success_rate, 9) as solved,
    -- Rows compete only if they cover nearly all of the family's tasks, or the very same ones.
    if(n_tasks >= 0.9 * n_family_tasks, 0, task_set) as league
  from averaged
  join families using (family_id)
  window family as (partition by family_id)
)
select
  unnest(labels), policy, model, then_model, k, signal_source, threshold,
  _task_evidence(n_tasks) as evidence,
  n_tasks,
  n_tasks_short,
  success_rate,
  _wilson_low(success_rate, n_success) as success_rate_low,
  _wilson_high(success_rate, n_success) as success_rate_high,
  gain,
  _within_one(_mean_difference_bound(gain, gain_square, n_tasks, 1, -_z95())) as gain_low,
  _within_one(_mean_difference_bound(gain, gain_square, n_tasks, 1, _z95())) as gain_high,
  false_claim_rate,
  _wilson_low(false_claim_rate, n_false_claim) as false_claim_rate_low,
  _wilson_high(false_claim_rate, n_false_claim) as false_claim_rate_high,
  cost,
  _at_least_zero(cost - cost_margin) as cost_low,
  cost + cost_margin as cost_high,
  if(cost is null, null, currency) as currency,
  output_tokens,
  _at_least_zero(output_tokens - tokens_margin) as output_tokens_low,
  output_tokens + tokens_margin as output_tokens_high,
  if(price is null, null, if(is_by_cost, 'cost', 'output_tokens')) as cost_measure,
  if(price is null, null, if(is_by_cost, cost_growth, tokens_growth)) as cost_ratio,
  if(price is null, null,
    price = min(price) over (partition by family_id, league order by solved desc)
    and solved = max(solved) over (partition by family_id, league order by price)) as is_efficient,
  is_synthetic
from priced
order by labels, model, list_position(['once', 'retry', 'best_of', 'escalate'], policy), signal_source nulls first, k, then_model;
comment on macro table policies_by is 'policies for any slicing and number of tries, such as policies_by([''route''], tries := 5). below := 0.5 sets the score under which a task is escalated.';

create or replace view policies as from policies_by();

comment on view policies is 'One row per task family and policy: what it would have given, replayed on the logged runs with at most three tries. Tasks weigh the same.';
comment on column policies.policy is 'once; retry until a claim; best_of k by a signal; or escalate to then_model when there is no claim or the score is low.';
comment on column policies.then_model is 'The model that an escalated task goes to.';
comment on column policies.k is 'The most runs of model for one task.';
comment on column policies.signal_source is 'The signal that the policy reads; null if it goes by the claim alone.';
comment on column policies.threshold is 'An answer with a lower score, or none, is escalated. By default it is the model''s median.';
comment on column policies.evidence is 'measured from 30 tasks on, otherwise insufficient_evidence.';
comment on column policies.n_tasks is 'Tasks on which the policy''s models have a run with an outcome.';
comment on column policies.n_tasks_short is 'Those with fewer than k such runs, where the policy stops early.';
comment on column policies.success_rate is 'The share of tasks whose final result is a success.';
comment on column policies.success_rate_low is 'Lower end of its 95% interval, with tasks as the sample.';
comment on column policies.success_rate_high is 'Upper end of that interval.';
comment on column policies.gain is 'success_rate minus that of running model once, on the same tasks.';
comment on column policies.gain_low is 'Lower end of its paired 95% interval.';
comment on column policies.gain_high is 'Upper end of that interval.';
comment on column policies.false_claim_rate is 'The share of tasks that end with a wrong answer.';
comment on column policies.false_claim_rate_low is 'Lower end of its 95% interval.';
comment on column policies.false_claim_rate_high is 'Upper end of that interval.';
comment on column policies.cost is 'Mean cost per task. Null unless nine tasks in ten have one, in one currency.';
comment on column policies.cost_low is 'Lower end of its 95% interval.';
comment on column policies.cost_high is 'Upper end of that interval.';
comment on column policies.output_tokens is 'Mean output tokens per task. Null unless nine tasks in ten have them.';
comment on column policies.output_tokens_low is 'Lower end of their 95% interval.';
comment on column policies.output_tokens_high is 'Upper end of that interval.';
comment on column policies.cost_measure is 'Which of cost and output_tokens the next two columns go by.';
comment on column policies.cost_ratio is 'How many times as much as running model once the policy spends.';
comment on column policies.is_efficient is 'Whether no other policy on these tasks solves as much for less, or more for as little.';
