-- Which items two signals, or two values of a field, have in common. Without names, every pair is compared once.

create or replace macro _labels_of(label_columns, source) as table
select hash(*columns(label_columns)) as slice_id, any_value(struct_pack(*columns(label_columns))) as labels
from query_table(source)
group by 1;

-- The mix of models alone can make a side rank or calibrate better (see 46_within_parts.sql), so such a side gets no verdict.
create or replace macro _pooled_sides(field, label_columns, source) as table
select hash(*columns(label_columns)) as slice_id, columns([field])::varchar as side
from query_table(source)
where y is not null and not list_contains(label_columns || [field], 'model')
group by 1, 2
having min(hash(model)) < max(hash(model));

-- A row is pooled if so many of its sides are. Two signals share their episodes, so for them it takes both.
create or replace macro _unless_pooled(figures, pooled_sides, n_sides) as table
select * exclude (is_pooled) replace (
  if(is_pooled and auroc_difference is not null, 'pools_models', ranking_verdict) as ranking_verdict,
  if(is_pooled and ece_difference is not null, 'pools_models', calibration_verdict) as calibration_verdict,
  if(is_pooled, null, ranking_n_needed) as ranking_n_needed,
  if(is_pooled, null, calibration_n_needed) as calibration_n_needed
)
from (
  select pair.*, coalesce(len(list_intersect(names, [side_a, side_b])), 0) >= n_sides as is_pooled
  from query_table(figures) as pair
  left join (select slice_id, list(side) as names from query_table(pooled_sides) group by slice_id) using (slice_id)
);

create or replace macro compare_signals(a := null, b := null, slicing := ['model'], source := 'forecasts') as table
with _signal_sides as (
  select
    hash(*columns(['task_family'] || slicing::varchar[])) as slice_id, episode_id as item, signal_source as side,
    task_id, score, p is not null as has_p, y, is_synthetic
  from query_table(source)
  where y is not null and (a is null or b is null or signal_source in (a, b))
),
_signal_pairs as (from _paired(_signal_sides, a, b, source = 'forecasts' and _is_small_store())),
_pooled_signals as (from _pooled_sides('signal_source', ['task_family'] || slicing::varchar[], source))
select unnest(labels), side_a as signal_a, side_b as signal_b, figures.* exclude (slice_id, side_a, side_b)
from _unless_pooled(_signal_pairs, _pooled_signals, 2) as figures
join _labels_of(['task_family'] || slicing::varchar[], source) using (slice_id)
order by labels, signal_a, signal_b;
comment on macro table compare_signals is 'Signal sources a and b on the resolved episodes that have both, per task family and the columns in slicing. Where they span several models, the verdicts on ranking and calibration read pools_models.';

-- Repeats are matched in order, so that a task weighs the same on every side. The order must not depend on the outcome.
create or replace macro _matched_repeats(field, slicing, source) as table
with resolved as (
  select
    hash(*columns(['task_family', 'signal_source'] || slicing::varchar[])) as slice_id, columns([field])::varchar as side,
    hash(task_id) as task_id, score, p is not null as has_p, y, is_synthetic,
    hash(model) as model_order, trial, ('0x' || md5(episode_id)[:15])::bigint as episode_order
  from query_table(source)
  where y is not null and task_id is not null
)
select
  slice_id, side, task_id, score, has_p, y, is_synthetic,
  hash(task_id, row_number() over (partition by slice_id, side, task_id order by model_order, trial, episode_order)) as item
from resolved
where side is not null;

create or replace macro _compare_on_tasks(field, a, b, slicing, source) as table
with _task_sides as (from _matched_repeats(field, slicing, source) where a is null or b is null or side in (a::varchar, b::varchar)),
_on_common as materialized (from _paired(_task_sides, a::varchar, b::varchar)),
_whole_sides as not materialized (
  select
    hash(*columns(['task_family', 'signal_source'] || slicing::varchar[])) as _slice, columns([field])::varchar as _side,
    task_family, signal_source, kind, task_id, score, p, y, is_synthetic
  from query_table(source)
  where y is not null and _side is not null and (a is null or b is null or _side in (a::varchar, b::varchar))
),
_apart as materialized (from _unpaired_sides(_whole_sides, _on_common, a::varchar, b::varchar)),
_pooled_values as (from _pooled_sides(field, ['task_family', 'signal_source'] || slicing::varchar[], source)),
_value_pairs as (
  select *, true as is_paired, n as n_a, n as n_b from _on_common anti join _apart using (slice_id, side_a, side_b)
  union all by name
  select *, false as is_paired from _unpaired(_whole_sides, _apart)
)
select labels, figures.* exclude (slice_id)
from _unless_pooled(_value_pairs, _pooled_values, 1) as figures
join _labels_of(['task_family', 'signal_source'] || slicing::varchar[], source) using (slice_id);

create or replace macro compare_models(a := null, b := null, slicing := [], source := 'forecasts') as table
select unnest(labels), side_a as model_a, side_b as model_b, figures.* exclude (labels, side_a, side_b)
from _compare_on_tasks('model', a, b, slicing, source) as figures
order by labels, model_a, model_b;
comment on macro table compare_models is 'Models a and b on the task_ids that both have resolved, per task family, signal source and the columns in slicing. With few or none in common, all their episodes are compared, and is_paired is false. The other columns are those of signal_comparisons.';

-- Every forecast, and every episode once more as the forecast of no source.
create or replace macro _forecasts_and_episodes() as table
from forecasts union all by name from episodes;

create or replace macro compare_by(field, a := null, b := null, slicing := []) as table
with _all as not materialized (from _forecasts_and_episodes())
select unnest(labels), side_a as value_a, side_b as value_b, figures.* exclude (labels, side_a, side_b)
from _compare_on_tasks(field, a, b, slicing, '_all') as figures
-- The row without a source adds nothing where a source covers all of its episodes.
qualify labels.signal_source is not null
  or count(*) over (partition by struct_update(labels, signal_source := ''), side_a, side_b, n_a, n_b) = 1
order by labels, value_a, value_b;
comment on macro table compare_by is 'The values a and b of any field or tag on the task_ids that both have resolved, such as compare_by(''run_id'', ''old'', ''new''). With few or none in common, all their episodes are compared: is_paired is false, and n is the smaller of n_a and n_b. A row without a signal_source compares the success rates of all episodes. Where a side spans several models, the verdicts on ranking and calibration read pools_models.';

-- Widens a 95% interval so that n_tests of them hold at once (Bonferroni), and asks whether it still lies above 0.
create or replace macro _is_above_zero(low, high, n_tests) as
  coalesce((low + high) / 2 > (high - low) / 2 * greatest(1, _normal_quantile(0.025 / n_tests) / _z95()), true);

-- Names, for each row of a comparison, the figures in which b is shown to be worse than a.
create or replace macro _regressions(comparisons) as table
with counted as (
  select *, sum(if(n_tasks >= _min_outcomes(), 1 + (auroc_difference is not null)::integer + (ece_difference is not null)::integer, 0))
    over () as _n_tests
  from query_table(comparisons)
)
select * exclude (_n_tests), nullif(concat_ws(', ',
  if(success_verdict = 'a_better' and _is_above_zero(success_difference_low, success_difference_high, greatest(_n_tests, 1)), 'success rate', null),
  if(ranking_verdict = 'a_better' and _is_above_zero(auroc_difference_low, auroc_difference_high, greatest(_n_tests, 1)), 'AUROC', null),
  if(calibration_verdict = 'a_better' and _is_above_zero(-ece_difference_high, -ece_difference_low, greatest(_n_tests, 1)), 'ECE', null)
), '') as regression, n_tasks >= _min_outcomes() as regression_tested
from counted;

create or replace view signal_comparisons as from compare_signals();

comment on view signal_comparisons is 'One row per task family, model and pair of signal sources, on the resolved episodes that have both. Differences are a minus b.';
comment on column signal_comparisons.signal_a is 'The first signal source.';
comment on column signal_comparisons.signal_b is 'The second signal source.';
comment on column signal_comparisons.n is 'Resolved items that the two sides have in common.';
comment on column signal_comparisons.ranking_verdict is 'a_better, b_better or insufficient_evidence, by AUROC. On each side, it needs a success in 30 tasks and a failure in 30.';
comment on column signal_comparisons.calibration_verdict is 'a_better, b_better or insufficient_evidence, by ECE. A constant signal can win it.';
comment on column signal_comparisons.auroc_a is 'AUROC of a on the common items.';
comment on column signal_comparisons.auroc_b is 'AUROC of b on the common items.';
comment on column signal_comparisons.auroc_difference is 'Above 0, a ranks better.';
comment on column signal_comparisons.auroc_difference_se is 'Its paired DeLong standard error, clustered by task.';
comment on column signal_comparisons.auroc_difference_low is 'Lower end of the 95% interval of auroc_difference. Null when the standard error is 0.';
comment on column signal_comparisons.auroc_difference_high is 'Upper end of that interval.';
comment on column signal_comparisons.ece_a is 'ECE of a on the common items. Null if either side is a rank signal.';
comment on column signal_comparisons.ece_b is 'ECE of b on the common items.';
comment on column signal_comparisons.ece_difference is 'Below 0, a is better calibrated.';
comment on column signal_comparisons.ece_difference_low is 'Lower end of a cautious 95% interval of the true difference in ECE.';
comment on column signal_comparisons.ece_difference_high is 'Upper end of that interval.';
comment on column signal_comparisons.brier_a is 'Brier score of a on the common items.';
comment on column signal_comparisons.brier_b is 'Brier score of b on the common items.';
comment on column signal_comparisons.brier_difference is 'Below 0, a scores better. It mixes ranking and calibration, and between models also accuracy.';
comment on column signal_comparisons.brier_difference_low is 'Lower end of the 95% interval of brier_difference.';
comment on column signal_comparisons.brier_difference_high is 'Upper end of that interval.';
comment on column signal_comparisons.success_rate_a is 'Success rate of a on the common items.';
comment on column signal_comparisons.success_rate_b is 'Success rate of b; for two signals it is the same.';
comment on column signal_comparisons.n_rarer is 'The fewest successes or failures on either side.';
comment on column signal_comparisons.n_effective is 'How many independent items would tell as much about the difference in Brier score or success rate, whichever is fewer.';
comment on column signal_comparisons.success_verdict is 'a_better, b_better or insufficient_evidence, by success rate. Two signals share their outcomes, so they never differ in it.';
comment on column signal_comparisons.success_difference is 'Above 0, a succeeds more often.';
comment on column signal_comparisons.success_difference_low is 'Lower end of the 95% interval of success_difference.';
comment on column signal_comparisons.success_difference_high is 'Upper end of that interval.';
comment on column signal_comparisons.success_n_needed is 'Beside insufficient_evidence: about the n that would settle success_verdict if the figures held. Null where none would.';
comment on column signal_comparisons.ranking_n_needed is 'The same for ranking_verdict.';
comment on column signal_comparisons.calibration_n_needed is 'The same for calibration_verdict.';
