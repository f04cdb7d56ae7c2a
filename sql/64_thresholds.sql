-- Abstention thresholds with a guarantee. The candidates are chosen from the scores alone, before any outcome is
-- looked at, and share the allowed chance of a mistake. So all their bounds hold at once, whichever is picked.
-- An estimated design effect would depend on the outcomes, so here repeats count as fully dependent.

-- The chance of at most k events in n trials. It is 1 from the mean upwards, where no test can reject.
-- Terms more than ten standard deviations below k add nothing that a double can hold.
create or replace macro _binomial_lower_tail(k, n, rate) as
  if(k >= n * rate, 1, list_sum([
    exp(lgamma(n + 1) - lgamma(j + 1) - lgamma(n - j + 1) + j * ln(rate) + (n - j) * ln(1 - rate))
    for j in range(greatest(0, k - 20 - (10 * sqrt(k))::bigint), k + 1)
  ]));

-- The Clopper-Pearson upper bound on a rate, from k events in n trials; it fails with chance miss, below 0.5.
create or replace macro _exact_upper_bound(k, n, miss) as
  list_reduce(
    [pow(0.5, halving) for halving in range(1, 37)],
    lambda bound, stride: if(_binomial_lower_tail(k, n, bound - stride) <= miss, bound - stride, bound),
    1::double
  );

-- Chernoff's bound on the chance that at least this share of n trials are events.
create or replace macro _binomial_upper_tail_bound(share, n, rate) as
  if(share <= rate, 1, pow(pow(rate / share, share) * if(share = 1, 1, pow((1 - rate) / (1 - share), 1 - share)), n));

create or replace macro _growth_to_refute(share, trials, rate, miss) as greatest(
  _min_outcomes(), _ratio(ln(miss), ln(_binomial_upper_tail_bound(if(share > rate, share, 1 - share), 1, if(share > rate, rate, 1 - rate))))
) / trials;

-- Events divided by a design effect, rounded up.
-- Rounded against the claim. The nudge keeps 3.0000000001 from becoming 4.
create or replace macro _effective_events(k, inflation) as ceil(k / inflation - 1e-9)::bigint;

-- Trials divided by a design effect, rounded down.
create or replace macro _effective_trials(n, inflation) as floor(n / inflation + 1e-9)::bigint;

-- How many of the marks 1%, 2%, 5%, 10%, 15%, ... 100% a share has reached.
create or replace macro _coverage_step(share) as floor(share * 20)::integer + (share >= 0.01)::integer + (share >= 0.02)::integer;

-- Per slice and distinct score: the episodes, errors and unresolved episodes that it keeps as a threshold.
create or replace macro _threshold_cuts(slicing, source) as table
with scored as (
  select
    slice_id,
    _task_key(task_id) as task_id,
    score,
    if(_is_withholding(control),
      _result_of('proceed', control, y, plain_control, plain_outcome, shadow_control, shadow_outcome), y) as result
  from _sliced(slicing, source)
),
repeated as (
  select slice_id, score, sum(n_pairs) as n_pairs
  from (
    select slice_id, score, 2 * (row_number() over (partition by slice_id, task_id order by score desc) - 1) as n_pairs
    from scored
    semi join (
      select slice_id, task_id from scored where task_id is not null group by all having count(*) > 1
    ) using (slice_id, task_id)
  )
  group by slice_id, score
),
counted as (
  select slice_id, score, count(*) as n_here, count(*) filter (result = 0) as f, count(*) - count(result) as u
  from scored
  group by slice_id, score
)
select
  slice_id,
  score as threshold,
  n_here,
  (sum(n_here) over (partition by slice_id))::bigint as n_episodes,
  (sum(n_here) over surer_first)::bigint as n_kept,
  (sum(f) over surer_first)::bigint as n_errors,
  (sum(u) over surer_first)::bigint as n_unresolved,
  _design_effect(n_kept, sum(n_pairs) over surer_first) as inflation
from counted
left join repeated using (slice_id, score)
window surer_first as (partition by slice_id order by score desc rows unbounded preceding);

create or replace macro thresholds_by(slicing := [], source := 'forecasts', target := 0.1, confidence := 0.95) as table
with cuts as materialized (
  select
    *,
    n_kept = n_episodes as keeps_all,
    _coverage_step(n_kept / n_episodes) > _coverage_step((n_kept - n_here) / n_episodes) as is_mark,
    _effective_trials(n_kept, inflation) as trials,
    least(trials, _effective_events(n_errors + n_unresolved, inflation)) as errors_at_worst
  from _threshold_cuts(slicing, source)
  where if(
    target > 0 and target < 1 and confidence > 0.5 and confidence < 1,
    true, error('target must be between 0 and 1, and confidence between 0.5 and 1')
  )
),
-- Keeping everything is the first question, and gets half of the allowance; the other candidates share the rest.
candidates as (
  select
    *,
    count(*) over (partition by slice_id) as n_candidates,
    (1 - confidence::double) * case when n_candidates = 1 then 1 when keeps_all then 0.5 else 0.5 / (n_candidates - 1) end as miss
  from cuts
  where trials >= _min_outcomes() and is_mark
),
chosen as materialized (
  from candidates
  where _binomial_lower_tail(errors_at_worst, trials, target::double) <= miss
  qualify n_kept = max(n_kept) over (partition by slice_id)
),
-- To claim that none exists, every threshold must be refuted. A good one would have to be refuted by chance, so
-- these tests need no correction. Unresolved episodes count as successes here.
unrefuted as (
  select distinct slice_id
  from cuts
  where n_kept / n_episodes >= if(trials >= _min_outcomes(), 0.01, 0.05)
    and _binomial_upper_tail_bound(n_errors / n_kept, trials, target::double) > 1 - confidence
),
-- By Chernoff's bound, the data must grow this much for one cut to be certified, or for every cut to be refuted.
growth as (
  select
    slice_id,
    least(
      min(if(is_mark and n_errors + n_unresolved < target * n_kept, _growth_to_refute(
        (n_errors + n_unresolved) / n_kept, n_kept / inflation, target::double, (1 - confidence) * if(keeps_all, 0.5, 0.5 / 21)
      ), null)),
      max(if(n_errors > target * n_kept, _growth_to_refute(n_errors / n_kept, n_kept / inflation, target::double, 1 - confidence), 'inf'))
    ) as growth
  from cuts
  where n_kept / n_episodes >= 0.01
  group by slice_id
)
select
  unnest(labels),
  case
    when chosen.keeps_all then 'none_needed'
    when chosen.threshold is not null then 'threshold_found'
    when unrefuted.slice_id is null and _effective_trials(whole.n_kept - whole.n_unresolved, whole.inflation) >= _min_outcomes()
      then 'none_exists'
    else 'insufficient_evidence'
  end as verdict,
  if(chosen.keeps_all, null, chosen.threshold) as threshold,
  chosen.n_kept / whole.n_episodes as coverage,
  chosen.n_kept,
  chosen.n_errors,
  chosen.n_unresolved,
  _ratio(chosen.n_errors, chosen.n_kept - chosen.n_unresolved) as risk,
  if(chosen.miss is null, null, least(target::double, _exact_upper_bound(chosen.errors_at_worst, chosen.trials, chosen.miss))) as risk_bound,
  whole.n_episodes,
  whole.n_episodes - whole.n_unresolved as n,
  _ratio(whole.n_episodes - whole.n_unresolved, whole.n_episodes) as outcome_coverage,
  _ratio(whole.n_errors, whole.n_episodes - whole.n_unresolved) as error_rate,
  target::double as target,
  confidence::double as confidence,
  n_synthetic > 0 as is_synthetic,
  if(verdict = 'insufficient_evidence', _n_needed(n, n / whole.inflation, growth), null) as n_needed
from _slices(slicing, source)
join (from cuts where keeps_all) as whole using (slice_id)
left join chosen using (slice_id)
left join unrefuted using (slice_id)
left join growth using (slice_id)
order by labels;
comment on macro table thresholds_by is 'thresholds for any slicing, target error rate and confidence, such as thresholds_by([''route''], target := 0.05). source names a table shaped like forecasts.';

create or replace view thresholds as from thresholds_by(['model_family', 'model']);

comment on view thresholds is 'One row per task family, signal source and model: where to abstain for at most 10% errors, with 95% confidence. Advice only.';
comment on column thresholds.verdict is 'none_needed, threshold_found, none_exists (every threshold that keeps 5%, or 1% and 30 episodes, is shown to miss the target) or insufficient_evidence.';
comment on column thresholds.threshold is 'Keep episodes with at least this score. Null unless the verdict is threshold_found.';
comment on column thresholds.coverage is 'The share of the episodes that is kept.';
comment on column thresholds.n_kept is 'Episodes kept, resolved or not.';
comment on column thresholds.n_errors is 'Failures among them.';
comment on column thresholds.n_unresolved is 'Kept episodes without a binary result. The bound counts each as an error.';
comment on column thresholds.risk is 'The error rate seen among the kept and resolved episodes.';
comment on column thresholds.risk_bound is 'An upper bound on the true error rate of what is kept, valid although many thresholds were tried.';
comment on column thresholds.n is 'Episodes with a binary result. A withheld one has it only from a path that proceeded.';
comment on column thresholds.error_rate is 'The error rate of those, with no threshold.';
comment on column thresholds.n_needed is 'Beside insufficient_evidence: about the n that would settle the verdict if the error rates held. Null where none would.';
comment on column thresholds.target is 'The highest acceptable error rate.';
comment on column thresholds.confidence is 'The chance that the bound holds, for one slice at one look.';
