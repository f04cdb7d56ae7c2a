-- Whether a model's answers can be taken unchecked: all of them, those above a threshold, or none. Each candidate has
-- a lower and an upper bound on its error rate, and the case in trust_at() decides.

-- kept stage
create or replace view _agents as
select hash(task_family, model) as rivals_id, task_family, model, count(*) as n_episodes, bool_or(is_synthetic) as is_synthetic
from episodes
group by task_family, model;

-- All of a model's answers are the candidate that has no signal.
-- kept stage
create or replace view _trust_candidates as
with _unscored as (
  select hash(task_family, model) as slice_id, _task_key(task_id) as task_id, 0 as score, y, sample_weight
  from _with_weights('episodes', ['task_family', 'model', 'task_id', 'y'])
  where is_answer
),
slices as (
  select distinct hash(task_family, signal_source, model_family, model) as slice_id, task_family, model, signal_source
  from _model_labels
)
select slice_id as rivals_id, null::varchar as signal_source, false as is_fitted, false as is_stale, false as needs_record, *
from _candidates(_unscored)
union all by name
select
  hash(slices.task_family, slices.model) as rivals_id,
  slices.signal_source,
  fit.signal_source is not null as is_fitted,
  coalesce(not is_current, false) as is_stale,
  coalesce(uses_record, false) as needs_record,
  candidates.*
from _model_candidates as candidates
join slices using (slice_id)
left join fitted_signals as fit
  on hash(fit.task_family, fit.model, fit.signal_source) = hash(slices.task_family, slices.model, slices.signal_source);

-- Pooled answers can meet the target while those of one route, run or period do not, or the explicit claims among
-- them. This only ever takes trust away, so it uses the readier fixed-sample interval.
create or replace macro _failing_parts(passing, target) as table
with _scored as not materialized (
  select null::varchar as signal_source, 0::double as score, task_family, model, task_id, y, control, ending, stop_reason, route, run_id, observed_at
  from episodes
  union all
  select signal_source, score, task_family, model, task_id, y, control, ending, stop_reason, route, run_id, observed_at from forecasts
),
tasks as (
  select
    rivals_id, slice_id, part, task_id, count(y) as n_known, count(*) filter (y = 0) as n_wrong
  from (
    select rivals_id, slice_id, task_id, y, unnest([_part, if(ending = 'done', 'claims of "done"', null)]) as part
    from _with_answers(_scored) as answers
    join query_table(passing) as candidate
      on rivals_id = hash(task_family, model) and candidate.signal_source is not distinct from answers.signal_source
    left join _parts on _part_key = hash(task_family, model, route, run_id, observed_at::date)
    where is_answer and score >= threshold
  )
  where part is not null
  group by all
),
parts as (
  select
    slice_id, part,
    _ratio(sum(n_wrong), sum(n_known)) as error_rate,
    sum(n_known) / _design_effect(sum(n_known), sum(n_known * (n_known - 1)) filter (task_id is not null)) as n_effective,
    count(*) over (partition by slice_id) as n_parts
  from tasks
  group by slice_id, part
)
select slice_id, arg_max(part, (error_rate, part)) as failing_part, max(error_rate) as failing_part_error_rate
from parts
where _wilson_bound(error_rate, n_effective, -_z_among(n_parts)) > target
group by slice_id;

-- stage: select exists(from _parts) or exists(from stored_episodes where ending = 'done')
create or replace macro _has_parts() as true;

create or replace macro trust_at(target := 0.1, confidence := 0.95) as table
with bounded as materialized (from _with_bounds('_trust_candidates', target, confidence)),
_passing as materialized (from bounded where meets_target qualify n_kept = max(n_kept) over (partition by slice_id)),
_with_parts as (from _failing_parts(_passing, target)),
_no_parts as (select 0::ubigint as slice_id, '' as failing_part, 0e0 as failing_part_error_rate where false),
-- A fitted monitor must keep clearly more than a logged signal to be worth running.
_preferred as (
  select *, row_number() over (order by signal_source is not null, n_kept * if(is_fitted, 0.8, 1) desc, signal_source) as place
  from _passing
),
-- One failing part shows that the answers are not of one kind, so no other candidate may stand in.
picked as (
  select
    rivals_id,
    if(count(failing_part) = 0, arg_min(candidate, place), null) as best,
    arg_min(candidate, place) filter (not needs_record) as without_record,
    arg_max(failing_part, (failing_part_error_rate, failing_part)) filter (failing_part is not null) as failing_part,
    max(failing_part_error_rate) as failing_part_error_rate
  from _preferred as candidate
  left join query_table(if(_has_parts(), '_with_parts', '_no_parts')) using (slice_id)
  group by rivals_id
)
select
  task_family,
  model,
  case
    when best.is_widest then 'trust'
    when best.meets_target then 'trust_above_threshold'
    when whole.misses_target then 'do_not_trust'
    else 'insufficient_evidence'
  end as verdict,
  if(verdict = 'insufficient_evidence' and failing_part is null, whole.n_needed, null) as n_needed,
  if(best.is_widest, null, best.signal_source) as signal_source,
  if(best.keeps_all, null, best.threshold) as threshold,
  best.n_kept / n_episodes as coverage,
  best.n_kept,
  best.error_rate as risk,
  best.risk_high as risk_bound,
  best.needs_record,
  if(best.needs_record, without_record.signal_source, null) as new_task_signal_source,
  if(best.needs_record and not without_record.keeps_all, without_record.threshold, null) as new_task_threshold,
  n_episodes,
  coalesce(whole.n_kept, 0) as n_answers,
  coalesce(whole.n, 0) as n,
  coalesce(whole.n_tasks, 0) as n_tasks,
  coalesce(whole.n_effective, 0) as n_effective,
  coalesce(whole.n_errors, 0) as n_errors,
  whole.error_rate,
  if(whole.n > 0, whole.risk_low, null) as error_rate_low,
  if(whole.n > 0, whole.risk_high, null) as error_rate_high,
  whole.n_labels is not null as is_sampled,
  whole.n_labels,
  whole.n_errors / whole.n_kept as error_rate_min,
  (whole.n_errors + whole.n_kept - whole.n) / whole.n_kept as error_rate_max,
  failing_part,
  failing_part_error_rate,
  target::double as target,
  confidence::double as confidence,
  is_synthetic,
  best.score_below
from _agents
left join (from bounded where signal_source is null) as whole using (rivals_id)
left join picked using (rivals_id)
order by task_family, model;
comment on macro table trust_at is 'trust for any target error rate and confidence, such as trust_at(target := 0.05).';

-- kept stage
create or replace view _trust as from trust_at();

create or replace view trust as from _trust;

comment on view trust is 'One row per task family and model: whether its answers can be taken unchecked, for at most 10% errors with 95% confidence. Advice only.';
comment on column trust.verdict is 'trust, trust_above_threshold, do_not_trust (too many answers are wrong, and no threshold is shown to help) or insufficient_evidence.';
comment on column trust.n_needed is 'About how many outcomes in all would settle the verdict if the error rate held. Null where no number would.';
comment on column trust.signal_source is 'The signal whose threshold keeps the most. Null unless the verdict is trust_above_threshold.';
comment on column trust.threshold is 'Keep answers with at least this score. Null beside a signal_source: keep all that have the signal.';
comment on column trust.score_below is 'The highest score that the threshold leaves out.';
comment on column trust.coverage is 'The share of all the model''s episodes that can be trusted.';
comment on column trust.n_kept is 'How many those are.';
comment on column trust.risk is 'The error rate seen among them.';
comment on column trust.risk_bound is 'The upper bound on that rate, which meets the target.';
comment on column trust.needs_record is 'Whether the threshold holds only for tasks on which other runs have outcomes, because its signal rests on them.';
comment on column trust.new_task_signal_source is 'Where needs_record: the signal that earns trust on new tasks too. Null if none does, and a new task must be checked.';
comment on column trust.new_task_threshold is 'The threshold on that signal.';
comment on column trust.n_episodes is 'All episodes of the model in the task family.';
comment on column trust.n_answers is 'Those that gave an answer or claimed "done". A withheld, stopped or crashed one did not.';
comment on column trust.n is 'Answers that ended in success or failure. Unless is_sampled, each verdict holds however the others turn out.';
comment on column trust.n_tasks is 'Tasks with such an answer.';
comment on column trust.n_effective is 'The n of the bounds: the tasks with an answer, or fewer where a sample speaks for them. Trust needs 30.';
comment on column trust.n_errors is 'Answers that were wrong.';
comment on column trust.error_rate is 'n_errors / n; or, where is_sampled, the estimate for all answers.';
comment on column trust.error_rate_low is 'Lower bound on the error rate of all answers, with unknown outcomes as right. Above the target, it means do_not_trust.';
comment on column trust.error_rate_high is 'Upper bound, with unknown outcomes as wrong. Within the target, it means trust. Both hold at every look.';
comment on column trust.is_sampled is 'Whether 30 or more labels from `sample` speak for unresolved answers.';
comment on column trust.n_labels is 'How many of the n came from that sample. Null unless is_sampled.';
comment on column trust.error_rate_min is 'The error rate of all answers if every unresolved one was right.';
comment on column trust.error_rate_max is 'The same if every unresolved one was wrong.';
comment on column trust.failing_part is 'A route, run or period, or the claims of "done", shown to miss the target where the pooled answers meet it. The model then earns no trust; narrow the data with --where.';
comment on column trust.failing_part_error_rate is 'The error rate of what would be kept in that part.';
comment on column trust.target is 'The highest acceptable error rate.';
comment on column trust.confidence is 'The chance that trust is never given wrongly, over all signals and looks.';
