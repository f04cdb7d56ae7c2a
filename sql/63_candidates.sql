-- A candidate is a set of answers that might be taken unchecked: all of a model's, or those whose score reaches a
-- threshold. This file counts the candidates and bounds their error rates; thresholds and trust decide by the bounds.

-- The thresholds are those that first keep 1%, 2%, 5%, 10%, 20% and so on; from 2,000 answers, every 5%. They follow
-- from the scores alone, never from the outcomes.
create or replace macro _marks_reached(n_kept, n_all) as
  n_kept * if(n_all >= 2000, 20, 10) // n_all
    + (n_kept * 100 >= n_all)::integer + (n_kept * 50 >= n_all)::integer + (n_kept * 20 >= n_all)::integer;

-- A task counts with the mean over its kept answers. This is what one more band of scores adds to that mean, on a grid
-- that adds up exactly. An answer without a task_id is a task of its own.
create or replace macro _added_to_task(task_id, added, total, n_added, n_total) as
  if(task_id is null, added,
    (round(total / greatest(n_total, 1) * 1048576) - round((total - added) / greatest(n_total - n_added, 1) * 1048576)) / 1048576);

-- Where the failing tasks are repeated most, more answers are wrong than tasks. What exceeds two standard errors of
-- that difference counts. unevenness is 1 / Kish's effective n - 1 / the number of tasks.
create or replace macro _worst_rate(of_tasks, of_answers, unevenness) as
  coalesce(greatest(of_tasks, of_answers - 2 * sqrt(greatest(0, of_tasks * (1 - of_tasks) * unevenness))), 1);

-- answers has slice_id, task_id, score, y and sample_weight.
create or replace macro _answer_tallies(answers) as table
select
  slice_id, task_id, score, sample_weight,
  count(*)::double as n_kept, count(y)::double as n_known, count(nullif(y, 1))::double as n_errors
from query_table(answers)
group by all;

-- One row per candidate.
create or replace macro _candidates_of(answer_tallies) as table
with tallies as materialized (from query_table(answer_tallies)),
bands as (
  select
    slice_id, score,
    _marks_reached(
      (sum(sum(n_kept)) over surer_first - sum(n_kept))::bigint, (sum(sum(n_kept)) over (partition by slice_id))::bigint
    ) as band
  from tallies
  group by slice_id, score
  window surer_first as (partition by slice_id order by score desc rows unbounded preceding)
),
task_bands as (
  select
    slice_id, task_id, band,
    min(score) as threshold,
    max(score) as highest_score,
    sum(n_kept) as n_kept,
    sum(n_known) as n_known,
    sum(n_errors) as n_errors,
    sum(if(sample_weight > 0, tallies.n_known, 0)) as n_labels,
    sum(if(sample_weight = 0, 0, tallies.n_kept)) as n_used,
    max(coalesce(sample_weight, 1)) as top_weight,
    sum(coalesce(sample_weight, 1) * tallies.n_kept) as weight,
    sum(coalesce(sample_weight, 1) * tallies.n_known) as known,
    sum(coalesce(sample_weight, 1) * tallies.n_errors) as wrong
  from tallies
  join bands using (slice_id, score)
  group by slice_id, task_id, band
),
by_task as (
  select
    *,
    sum(n_used) over so_far as n_used_so_far,
    if(task_id is null, n_known, (n_known > 0 and sum(n_known) over so_far = n_known)::integer) as n_tasks,
    if(task_id is null, n_used, n_used * (2 * n_used_so_far - n_used)) as squared_repeats,
    _added_to_task(task_id, weight, sum(weight) over so_far, n_used, n_used_so_far) as task_weight,
    _added_to_task(task_id, known, sum(known) over so_far, n_used, n_used_so_far) as task_known,
    _added_to_task(task_id, wrong, sum(wrong) over so_far, n_used, n_used_so_far) as task_wrong
  from task_bands
  window so_far as (partition by slice_id, task_id order by band rows unbounded preceding)
),
kept as (
  select
    slice_id,
    min(threshold) as threshold,
    lead(max(highest_score)) over surer_first as score_below,
    max(max(top_weight)) over surer_first as top_weight,
    sum(sum(columns([
      'n_kept', 'n_known', 'n_errors', 'n_labels', 'n_tasks', 'n_used', 'squared_repeats',
      'weight', 'known', 'wrong', 'task_weight', 'task_known', 'task_wrong'
    ]))) over surer_first
  from by_task
  group by slice_id, band
  window surer_first as (partition by slice_id order by band rows unbounded preceding)
)
select
  slice_id, threshold, score_below,
  score_below is null as keeps_all,
  n_kept::bigint as n_kept,
  n_known::bigint as n,
  n_errors::bigint as n_errors,
  n_tasks::bigint as n_tasks,
  nullif(n_labels, 0)::bigint as n_labels,
  -- No task may count for more than one.
  coalesce(_ratio(task_weight, top_weight), 0) as n_effective,
  _ratio(wrong, known) as error_rate,
  _ratio(known, weight) as share_known,
  -- Unknown outcomes count against whichever claim is made.
  coalesce(least(_ratio(task_wrong, task_weight), _ratio(wrong, weight)), 0) as best_rate,
  _worst_rate(
    1 - _ratio(task_known - task_wrong, task_weight), 1 - _ratio(known - wrong, weight),
    _ratio(squared_repeats, n_used * n_used) - _ratio(top_weight, task_weight)
  ) as worst_rate
from kept;

create or replace macro _candidates(answers) as table
with _counted_answers as (from _answer_tallies(answers)) from _candidates_of(_counted_answers);

-- The candidates of each signal of each model. The tallies of a plain slice are already those of its answers.
-- kept stage, by slice
create or replace view _model_candidates as
with plain as (select slice_id from _model_digests where is_plain),
_other_answers as (
  from _model_weighted_rows semi join (from _model_digests where not is_plain) using (slice_id) where is_answer
),
_counts as (
  select slice_id, null, score, null, n_success + n_failure + n_unresolved, n_success + n_failure, n_failure
  from _model_tallies semi join plain using (slice_id)
),
_all_counts as (from _answer_tallies(_other_answers) union all from _counts)
from _candidates_of(_all_counts);

-- Whether a candidate would be settled with `growth` times its outcomes, if its error rate held. Further outcomes first
-- resolve the unknown answers, and then come from new tasks like those seen.
create or replace macro _is_settled_by(growth, share_known, n, best_rate, worst_rate, half, miss, target) as [
  _is_shown_above(_clamp01(best_rate / share_known) * least(1, known), n * greatest(1, known), target, half)
    or n * greatest(1, known) >= _min_outcomes()
      and _is_shown_below(1 - _clamp01((1 - worst_rate) / share_known) * least(1, known), n * greatest(1, known), target, miss)
  for known in [share_known * growth]
][1];

-- The n that would settle a candidate, found by bisection to within 3%. Null beyond 3.6 million more.
create or replace macro _n_to_settle(n, share_known, n_effective, best_rate, worst_rate, half, miss, target) as
  n + ceil(pow(1.03, nullif(list_reduce(
    if(share_known > 0, [256, 128, 64, 32, 16, 8, 4, 2, 1, 1], []),
    lambda step, stride: if(
      _is_settled_by(1 + ceil(pow(1.03, step - stride)) / n, share_known, n_effective, best_rate, worst_rate, half, miss, target::double),
      step - stride, step),
    512
  ), 512)))::bigint;

-- Rivals are the candidates of which one will be picked: every threshold of every signal of one model. The widest gets
-- half of the allowed chance of a wrong yes, and the others share the rest, so all upper bounds hold at once.
-- A candidate that is_stale rests on a fit that is out of date, and is not judged.
create or replace macro _with_bounds(candidates, target, confidence) as table
with sized as (
  select
    *,
    n_kept = max(n_kept) over (partition by rivals_id) as is_widest,
    n_effective >= _min_outcomes() and not is_stale as is_eligible
  from query_table(candidates)
  where if(
    target > 0 and target < 1 and confidence > 0.5 and confidence < 1,
    true, error('target must be between 0 and 1, and confidence between 0.5 and 1')
  )
),
allowed as (
  select
    *,
    (1 - confidence::double) / 2 as half,
    half / if(is_widest, 1, greatest(1, count(*) filter (is_eligible and not is_widest) over (partition by rivals_id))) as miss
  from sized
)
select
  *,
  _rate_low(best_rate, n_effective, half) as risk_low,
  greatest(_rate_high(worst_rate, n_effective, miss), error_rate) as risk_high,
  is_eligible and risk_high <= target as meets_target,
  risk_low > target and not is_stale as misses_target,
  _n_to_settle(n, share_known, n_effective, best_rate, worst_rate, half, miss, target) as n_needed
from allowed;
