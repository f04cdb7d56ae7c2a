-- Where to abstain: for each signal, the widest candidate whose error rate is shown to meet the target.

create or replace macro _is_stale_fit(fit_key) as
  fit_key in (select hash(task_family, model, signal_source) from fitted_signals where not is_current);

-- slices has slice_id, labels, n_episodes, is_synthetic and is_stale.
create or replace macro _thresholds(slices, candidates, target, confidence) as table
with _rivals as (
  select *, hash(struct_update(labels, signal_source := null)) as rivals_id
  from query_table(candidates)
  join (select slice_id, labels, is_stale from query_table(slices)) using (slice_id)
),
bounded as (
  select
    *,
    if(bool_or(meets_target) over slice or misses_target or is_stale, null, n_needed / n) as growth,
    -- A threshold that keeps a handful can be neither shown to work nor ruled out.
    is_eligible or n_kept * 20 >= max(n_kept) over slice as is_worth_testing
  from _with_bounds(_rivals, target, confidence)
  window slice as (partition by slice_id)
),
judged as (
  select
    slice_id,
    arg_max(bounded, n_kept) as whole,
    arg_max(bounded, n_kept) filter (meets_target) as chosen,
    bool_and(misses_target) filter (is_worth_testing) as do_all_miss,
    -- One candidate must be shown to meet the target, or all to miss it.
    coalesce(
      min(growth) filter (error_rate < target),
      nullif(max(coalesce(growth, 'inf')) filter (is_worth_testing and not misses_target), 'inf')
    ) as growth
  from bounded
  group by slice_id
)
select
  unnest(labels),
  case
    when chosen.keeps_all then 'none_needed'
    when chosen.n_kept > 0 then 'threshold_found'
    when do_all_miss then 'none_exists'
    else 'insufficient_evidence'
  end as verdict,
  if(chosen.keeps_all, null, chosen.threshold) as threshold,
  chosen.n_kept / n_episodes as coverage,
  chosen.n_kept,
  chosen.n_errors,
  chosen.n_kept - chosen.n as n_unresolved,
  chosen.error_rate as risk,
  chosen.risk_high as risk_bound,
  n_episodes,
  coalesce(whole.n_kept, 0) as n_answers,
  coalesce(whole.n, 0) as n,
  whole.n / whole.n_kept as outcome_coverage,
  whole.error_rate,
  target::double as target,
  confidence::double as confidence,
  is_synthetic,
  if(verdict = 'insufficient_evidence', round(whole.n * growth)::bigint, null) as n_needed,
  chosen.score_below
from query_table(slices)
left join judged using (slice_id)
order by labels;

create or replace macro thresholds_by(slicing := [], source := 'forecasts', target := 0.1, confidence := 0.95) as table
-- An analyst's own table need not have these columns.
with _shaped as not materialized (
  from query_table(source)
  union all by name
  select null::varchar as episode_id, null::varchar as model, null::varchar as ending, null::varchar as stop_reason
  where false
),
_sliced_rows as not materialized (from _sliced(slicing, _shaped)),
_labelled as (
  select
    slice_id,
    any_value(struct_pack(*columns(['task_family', 'signal_source'] || slicing::varchar[]))) as labels,
    count(*) as n_episodes,
    coalesce(bool_or(is_synthetic), false) as is_synthetic,
    bool_or(_is_stale_fit(hash(task_family, model, signal_source))) as is_stale
  from _sliced_rows
  group by slice_id
),
_scored as (
  select * replace (_task_key(task_id) as task_id)
  from _with_weights(_sliced_rows, ['slice_id', 'task_id', 'score', 'y'])
  where is_answer
),
_counted as (from _candidates(_scored))
from _thresholds(_labelled, _counted, target, confidence);
comment on macro table thresholds_by is 'thresholds for any slicing, target error rate and confidence, such as thresholds_by([''route''], target := 0.05). source names a table shaped like forecasts.';

-- The same as thresholds_by(['model_family', 'model']), from the kept candidates.
create or replace macro thresholds_at(target := 0.1, confidence := 0.95) as table
with _labelled as (
  select
    slice_id, labels, n_all as n_episodes, n_synthetic > 0 as is_synthetic,
    _is_stale_fit(hash(labels.task_family, labels.model, labels.signal_source)) as is_stale
  from _model_slices
)
from _thresholds(_labelled, '_model_candidates', target, confidence);
comment on macro table thresholds_at is 'thresholds for any target error rate and confidence, such as thresholds_at(target := 0.05).';

create or replace view thresholds as from thresholds_at();

comment on view thresholds is 'One row per task family, signal source and model: which answers to keep for at most 10% errors, with 95% confidence. Advice only.';
comment on column thresholds.verdict is 'none_needed, threshold_found, none_exists (every candidate that keeps 5% of the answers, or 30 tasks, is shown to miss the target) or insufficient_evidence.';
comment on column thresholds.threshold is 'Keep answers with at least this score. Null unless the verdict is threshold_found.';
comment on column thresholds.coverage is 'The share of the episodes that is kept.';
comment on column thresholds.n_kept is 'Answers kept, resolved or not.';
comment on column thresholds.n_errors is 'Failures among them.';
comment on column thresholds.n_unresolved is 'Kept answers without a binary outcome. The bound counts each as an error, unless a sample speaks for it.';
comment on column thresholds.risk is 'The error rate seen among the kept answers.';
comment on column thresholds.risk_bound is 'An upper bound on the true error rate of what is kept. It holds at every look, and although many thresholds and signals were tried.';
comment on column thresholds.n_answers is 'Episodes that gave an answer or claimed "done". A withheld, stopped or crashed one did not.';
comment on column thresholds.n is 'Answers that ended in success or failure.';
comment on column thresholds.outcome_coverage is 'n / n_answers.';
comment on column thresholds.error_rate is 'The error rate of the answers, with no threshold.';
comment on column thresholds.n_needed is 'Beside insufficient_evidence: about the n that would settle the verdict if the error rates held. Null where none would.';
comment on column thresholds.target is 'The highest acceptable error rate.';
comment on column thresholds.confidence is 'The chance that no bound of a model is ever wrong, however often one looks.';
comment on column thresholds.score_below is 'The highest score that the threshold leaves out.';
