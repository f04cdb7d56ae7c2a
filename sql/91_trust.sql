-- Whether a model's answers can be taken unchecked: all of them, those above a threshold, or none.

create or replace view _answer_counts as
with tasks as (
  select
    task_family, model, _task_key(task_id) as _task,
    count(*) as n_all,
    count(*) filter (is_answer) as n_given,
    _task_sums(if(is_answer, 1 - y, null)) as errors,
    bool_or(is_synthetic) as is_synthetic
  from _with_answers('episodes')
  group by task_family, model, _task
),
agents as (
  select
    task_family, model,
    sum(n_all)::bigint as n_episodes,
    sum(n_given)::bigint as n_answers,
    _count_tasks(_task, errors.n) as n_tasks,
    _slice_sums(_task, errors) as sums,
    sum(n_given * (n_given - 1)) filter (_task is not null) as n_pairs,
    bool_or(is_synthetic) as is_synthetic
  from tasks
  group by task_family, model
)
select
  hash(task_family, model) as _agent_id,
  * exclude (sums, n_pairs),
  sums.n::bigint as n,
  sums.total::bigint as n_errors,
  n / _design_effect_of(sums) as n_effective,
  _design_effect(n_answers, n_pairs) as inflation
from agents;

-- Where `sample` drew the labels, they speak for the unresolved answers too. The signal is the first by name, since
-- picking the narrowest interval would make it too narrow.
create or replace view _sampled_error_rates as
select
  hash(task_family, model) as _agent_id, n_episodes as n_answers, n_labels,
  1 - success_rate as sampled_rate, 1 - success_rate_high as sampled_low, 1 - success_rate_low as sampled_high
from success_estimates_by(['model', 'ending'])
where evidence = 'measured' and coalesce(ending, 'done') = 'done'
qualify row_number() over (partition by task_family, model order by ending nulls last, signal_source) = 1
limit if(_has_late_signals(), null, 0);

-- The test that thresholds_by() gives to keeping everything: exact, with repeats of a task as fully dependent.
create or replace macro _is_within(errors, n, inflation, target, confidence) as
  _effective_trials(n, inflation) >= _min_outcomes()
    and _binomial_lower_tail(_effective_events(errors, inflation), _effective_trials(n, inflation), target::double)
      <= (1 - confidence) / 2;

create or replace macro _is_beyond(errors, n, n_effective, n_tasks, target) as
  n_tasks >= _min_outcomes() and _wilson_low(_ratio(errors, n), n_effective) > target;

-- Each way of keeping answers that is shown to meet the target, with a part in which it is shown not to.
create or replace macro _ways_to_trust(counts, advice, target, confidence) as table
with ways as materialized (
  select
    _agent_id, null::varchar as signal_source, null::double as threshold, n_answers as n_kept, error_rate as risk
  from query_table(counts)
  where _is_within(n_errors + n_answers - n, n_answers, inflation, target, confidence)
    or (sampled_high <= target and confidence <= 0.95 and n_tasks >= _min_outcomes())
  union all
  select hash(task_family, model), signal_source, threshold, n_kept, risk
  from query_table(advice)
  where verdict in ('none_needed', 'threshold_found')
),
divided_episodes as (from _in_parts('episodes')),
kept as (
  select _agent_id, null as signal_source, _part, task_id, y
  from (select *, hash(task_family, model) as _agent_id from _with_answers('divided_episodes'))
  semi join (from ways where signal_source is null) using (_agent_id)
  where is_answer
  union all
  select _agent_id, ways.signal_source, _part, task_id, y
  from _in_parts('forecasts') as scored
  join ways on _agent_id = hash(task_family, model) and ways.signal_source = scored.signal_source
  where score >= coalesce(ways.threshold, score) and not _is_withholding(control)
),
parts as (
  select
    _agent_id, signal_source, _part,
    _ratio(sum(n_wrong), sum(n_known)) as error_rate,
    sum(n_known) / _design_effect(sum(n_known), sum(n_known * (n_known - 1)) filter (task_id is not null)) as n_effective,
    count(*) over (partition by _agent_id, signal_source) as n_parts
  from (
    select _agent_id, signal_source, _part, task_id, count(y) as n_known, count(*) filter (y = 0) as n_wrong
    from kept
    group by all
  )
  group by _agent_id, signal_source, _part
),
conflicts as (
  select _agent_id, signal_source, arg_max(_part, (error_rate, _part)) as part, max(error_rate) as part_error_rate
  from parts
  where _wilson_bound(error_rate, n_effective, -_z_among(n_parts)) > target
  group by _agent_id, signal_source
)
select ways.*, part, part_error_rate
from ways
left join conflicts
  on ways._agent_id = conflicts._agent_id and ways.signal_source is not distinct from conflicts.signal_source;

create or replace macro _trust(advice, fitted, target, confidence) as table
with counts as materialized (
  select *, coalesce(sampled_rate, _ratio(n_errors, n)) as error_rate
  from _answer_counts
  left join _sampled_error_rates using (_agent_id, n_answers)
),
ways as materialized (from _ways_to_trust('counts', advice, target, confidence)),
-- A fitted monitor must keep clearly more than a logged signal to be worth running.
best as (
  select ways.*
  from ways
  left join query_table(fitted) as made on _agent_id = hash(task_family, model) and ways.signal_source = made.signal_source
  where part is null
  qualify row_number() over (
    partition by _agent_id
    order by ways.signal_source is not null, n_kept * if(made.signal_source is null, 1, 0.8) desc, ways.signal_source
  ) = 1
),
conflicts as (
  select _agent_id, arg_max(part, (part_error_rate, part)) as failing_part, max(part_error_rate) as failing_part_error_rate
  from ways
  where part is not null
  group by _agent_id
),
judged as (
  select
    *,
    case
      when n_kept is not null and (signal_source is null or n_kept = n_episodes) then 'trust'
      when n_kept is not null then 'trust_above_threshold'
      when _is_beyond(n_errors, n_answers, n_effective * _ratio(n_answers, n), n_tasks, target)
        or (sampled_low > target and n_tasks >= _min_outcomes()) then 'do_not_trust'
      else 'insufficient_evidence'
    end as verdict
  from counts
  left join best using (_agent_id)
  left join conflicts using (_agent_id)
),
-- Further outcomes first resolve the unknown answers, and then come from new tasks like those seen.
futures as (
  select
    _agent_id, error_rate, inflation,
    n + ceil(pow(1.05, step))::bigint as n_then,
    greatest(n_then, n_answers) as n_answers_then,
    n_effective * n_answers_then / n as n_effective_then,
    n_tasks * n_then / n as n_tasks_then
  from judged, range(250) as steps(step)
  where verdict = 'insufficient_evidence' and failing_part is null and n > 0 and sampled_rate is null
),
settled as (
  select _agent_id, min(n_then) as n_needed
  from futures
  where _is_within(error_rate * n_then + n_answers_then - n_then, n_answers_then, inflation, target, confidence)
    or _is_beyond(error_rate * n_then, n_answers_then, n_effective_then, n_tasks_then, target)
  group by _agent_id
)
select
  task_family,
  model,
  verdict,
  if(verdict = 'insufficient_evidence' and sampled_rate is not null and failing_part is null,
    _n_needed(n, n_tasks, _growth_needed(
      if(error_rate < target, sampled_high - error_rate, error_rate - sampled_low), abs(error_rate - target)
    )),
    n_needed) as n_needed,
  if(verdict = 'trust_above_threshold', signal_source, null) as signal_source,
  threshold,
  _ratio(n_kept, n_episodes) as coverage,
  n_kept,
  risk,
  n_episodes,
  n_answers,
  n,
  n_tasks,
  n_errors,
  error_rate,
  coalesce(sampled_low, _wilson_low(error_rate, n_effective)) as error_rate_low,
  coalesce(sampled_high, _wilson_high(error_rate, n_effective)) as error_rate_high,
  sampled_rate is not null as is_sampled,
  n_labels,
  _ratio(n_errors, n_answers) as error_rate_min,
  _ratio(n_errors + n_answers - n, n_answers) as error_rate_max,
  failing_part,
  failing_part_error_rate,
  target::double as target,
  confidence::double as confidence,
  is_synthetic
from judged
left join settled using (_agent_id)
order by task_family, model;

create or replace macro trust_at(target := 0.1, confidence := 0.95) as table
with _advice as (from thresholds_by(['model_family', 'model'], target := target, confidence := confidence))
from _trust('_advice', 'fitted_signals', target, confidence);
comment on macro table trust_at is 'trust for any target error rate and confidence, such as trust_at(target := 0.05).';

create or replace view trust as from trust_at();

comment on view trust is 'One row per task family and model: whether its answers can be taken unchecked, for at most 10% errors with 95% confidence. Advice only.';
comment on column trust.verdict is 'trust, trust_above_threshold, do_not_trust (too many answers are wrong, and no threshold is shown to help) or insufficient_evidence.';
comment on column trust.n_needed is 'About how many outcomes in all would settle the verdict if the error rate held. Null where no number would.';
comment on column trust.signal_source is 'The signal whose threshold keeps the most. Null unless the verdict is trust_above_threshold.';
comment on column trust.threshold is 'Keep episodes with at least this score. Null beside a signal_source: keep all that have the signal.';
comment on column trust.coverage is 'The share of all the model''s episodes that can be trusted.';
comment on column trust.n_kept is 'How many those are.';
comment on column trust.risk is 'The error rate seen among them.';
comment on column trust.n_episodes is 'All episodes of the model in the task family.';
comment on column trust.n_answers is 'Those that gave an answer or claimed "done". A withheld, stopped or crashed one did not.';
comment on column trust.n is 'Answers that ended in success or failure. Unless is_sampled, each verdict holds however the others turn out.';
comment on column trust.n_tasks is 'Tasks with such an answer. A verdict needs 30.';
comment on column trust.n_errors is 'Answers that were wrong.';
comment on column trust.error_rate is 'n_errors / n; or, where is_sampled, the estimate for all answers.';
comment on column trust.error_rate_low is 'Lower end of the 95% interval of error_rate.';
comment on column trust.error_rate_high is 'Upper end of that interval.';
comment on column trust.is_sampled is 'Whether 30 or more labels from `sample` speak for the unresolved answers, as in success_estimates.';
comment on column trust.n_labels is 'How many of the n came from that sample. Null unless is_sampled.';
comment on column trust.error_rate_min is 'The error rate of all answers if every unresolved one was right.';
comment on column trust.error_rate_max is 'The same if every unresolved one was wrong.';
comment on column trust.failing_part is 'A route, run or period that is shown to miss the target where the pooled answers meet it. Such a result earns no trust.';
comment on column trust.failing_part_error_rate is 'The error rate of what would be kept in that part.';
comment on column trust.target is 'The highest acceptable error rate.';
comment on column trust.confidence is 'The chance that one bound holds, for one signal at one look.';

-- The highest score that each threshold leaves out, so that it can be printed with no more digits than it needs.
create or replace macro _scores_below(advice) as table
select found.task_family, found.signal_source, found.model_family, found.model, max(score) as score_below
from forecasts as scored
join (from query_table(advice) where threshold is not null) as found
  on hash(scored.task_family, scored.signal_source, scored.model_family, scored.model)
    = hash(found.task_family, found.signal_source, found.model_family, found.model)
where score < found.threshold
group by all;
