-- Which items two signals, or two models, have in common. Without names, every pair is compared once.

create or replace macro is_wanted_pair(first, second, a, b) as
  first <> second and if(a is null and b is null, first < second, first = coalesce(a, first) and second = coalesce(b, second));
comment on macro is_wanted_pair is 'Whether two names are the sides a and b. A null side matches any name.';

create or replace macro compare_signals(a := null, b := null, slicing := ['model'], source := 'forecasts') as table
with resolved as materialized (
  select struct_pack(*columns(['task_family'] || slicing::varchar[])) as slice, episode_id, task_id, signal_source, score, p, y, is_synthetic
  from query_table(source)
  where y is not null
),
common_episodes as (
  select
    struct_insert(one.slice, signal_a := one.signal_source, signal_b := other.signal_source) as labels,
    one.task_id,
    one.is_synthetic,
    one.score as score_a, one.p as p_a, one.y as y_a,
    other.score as score_b, other.p as p_b, other.y as y_b
  from resolved as one
  join resolved as other using (episode_id)
  where is_wanted_pair(one.signal_source, other.signal_source, a, b)
)
from paired_figures('common_episodes');
comment on macro table compare_signals is 'Signal sources a and b on the resolved episodes that have both, per task family and the columns in slicing.';

create or replace macro compare_models(a := null, b := null, slicing := [], source := 'forecasts') as table
-- Repeats are matched in order, so that a task weighs the same on both sides.
with resolved as materialized (
  select
    struct_pack(*columns(['task_family', 'signal_source'] || slicing::varchar[])) as slice,
    model, task_id, score, p, y, is_synthetic,
    row_number() over (partition by slice, model, task_id order by trial, md5(episode_id)) as repeat
  from query_table(source)
  where y is not null and task_id is not null and (a is null or b is null or model in (a, b))
),
common_tasks as (
  select
    struct_insert(one.slice, model_a := one.model, model_b := other.model) as labels,
    one.task_id,
    one.is_synthetic or other.is_synthetic as is_synthetic,
    one.score as score_a, one.p as p_a, one.y as y_a,
    other.score as score_b, other.p as p_b, other.y as y_b
  from resolved as one
  join resolved as other using (slice, task_id, repeat)
  where is_wanted_pair(one.model, other.model, a, b)
)
from paired_figures('common_tasks');
comment on macro table compare_models is 'Models a and b on the task_ids that both have resolved, per task family, signal source and the columns in slicing. The columns are those of signal_comparisons.';

create or replace view signal_comparisons as from compare_signals();

comment on view signal_comparisons is 'One row per task family, model and pair of signal sources, on the resolved episodes that have both. Differences are a minus b.';
comment on column signal_comparisons.signal_a is 'The first signal source.';
comment on column signal_comparisons.signal_b is 'The second signal source.';
comment on column signal_comparisons.n is 'Resolved items that the two sides have in common.';
comment on column signal_comparisons.ranking_verdict is 'a_better, b_better or insufficient_evidence, by AUROC. It needs 30 independent outcomes of the rarer class.';
comment on column signal_comparisons.calibration_verdict is 'a_better, b_better or insufficient_evidence, by ECE. A constant signal can win it.';
comment on column signal_comparisons.auroc_a is 'AUROC of a on the common items.';
comment on column signal_comparisons.auroc_b is 'AUROC of b on the common items.';
comment on column signal_comparisons.auroc_difference is 'Above 0, a ranks better.';
comment on column signal_comparisons.auroc_difference_se is 'Its paired DeLong standard error.';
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
