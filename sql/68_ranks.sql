-- Models in order, on the tasks that all of them have resolved. Every pair is tested on its per-task differences, and
-- the tests share 5% (Bonferroni). A model's rank lies between 1 + the models shown to be better and the number of
-- models less those shown to be worse, for all the models at once (Holm 2013; Mogstad et al. 2024).

create or replace macro ranks_by(slicing := [], only_figure := null) as table
with _all as not materialized (
  from _forecasts_and_episodes() where only_figure is null or (only_figure = 'success_rate') = (signal_source is null)
),
matched as materialized (from _matched_repeats('model', slicing, '_all')),
-- A model that ran few of the tasks would leave the others little in common, so it is not ranked.
entrants as materialized (
  select *, count(*) filter (is_ranked) over (partition by slice_id) as n_models
  from (
    select
      slice_id, side as model, hash(slice_id, side) as model_id, bool_and(has_p) as has_p, bool_or(is_synthetic) as is_synthetic,
      2 * count(distinct task_id) >= max(count(distinct task_id)) over (partition by slice_id) as is_ranked
    from matched
    group by slice_id, side
  )
),
entered as not materialized (
  select model_id, hash(matched.slice_id, item) as item, n_models, task_id, score, y
  from matched
  join (from entrants where is_ranked) on model_id = hash(matched.slice_id, side)
),
_common as materialized (
  select model_id as slice_id, task_id, score, y
  from entered
  semi join (select item from entered group by item having count(*) = any_value(n_models)) using (item)
),
_common_tallies as materialized (from _tallies(_common)),
_common_aurocs as materialized (from _auroc(_common_tallies)),
figures as materialized (
  select slice_id, all_successes + all_failures as n, least(all_successes, all_failures) as n_rarer, all_successes / n as success_rate, brier, auroc
  from _common_aurocs
  join _proper_scores(_common_tallies) using (slice_id)
),
per_task as (
  select
    slice_id, task_id, count(*) as n_rows, sum(y) as n_success,
    _exact_sum(_squared_error(_as_probability(score), y)) as squared_errors, _exact_sum(_auroc_pull(y, placement)) as pulls
  from _common
  left join _placements(_common_tallies, _common_aurocs) as placement using (slice_id, score)
  group by slice_id, task_id
),
-- How far each task moves each figure. The lists of two models are in the same order.
per_model as (
  select
    slice_id as model_id, count(*) as n_tasks, least(count(nullif(n_success, 0)), count(nullif(n_success, n_rows))) as n_rarer_tasks,
    list((n_success - n_rows * success_rate) / n order by task_id) as on_success_rate,
    list(coalesce((squared_errors - n_rows * brier) / n, 0) order by task_id) as on_brier,
    list(coalesce(pulls / n_rarer, 0) order by task_id) as on_auroc
  from per_task
  join figures using (slice_id)
  group by slice_id
),
entries as materialized (
  select * exclude (entry), unnest(entry), if(entry.figure = 'brier', -entry.value, entry.value) as merit
  from (
    select
      entrants.slice_id, labels, model, n_models, is_synthetic, coalesce(n_tasks, 0) as n_tasks, coalesce(n, 0)::bigint as n,
      -- reach is how far one imaginary task could move the figure.
      unnest(if(labels.signal_source is null, [
        {'figure': 'success_rate', 'value': success_rate, 'moves': on_success_rate, 'n_testable': n_tasks, 'reach': 1 / n_tasks}
      ], [
        ('brier', if(has_p, brier, null), on_brier, n_tasks, 0.5 / n_tasks),
        ('auroc', auroc, on_auroc, n_rarer_tasks, _ratio(0.3, n_rarer_tasks))
      ])) as entry,
      has_p
    from entrants
    join _labels_of(['task_family', 'signal_source'] || slicing::varchar[], '_all') using (slice_id)
    left join per_model using (model_id)
    left join figures on figures.slice_id = model_id
  )
  where (has_p or entry.figure <> 'brier') and entry.figure = coalesce(only_figure, entry.figure)
),
duels as (
  select
    slice_id, figure, one.model, one.merit - other.merit as lead, least(one.n_testable, other.n_testable) as n_testable,
    _normal_quantile(0.05 / (one.n_models * (one.n_models - 1))) as z,
    pow(list_distance(one.moves, other.moves), 2) + pow(one.reach, 2) + pow(other.reach, 2) as variance
  from (from entries where value is not null) as one
  join (from entries where value is not null) as other using (slice_id, figure)
  where one.model <> other.model
),
scored as (
  select
    slice_id, figure, model, count(*) + 1 as n_ranked, count(*) filter (lead < -1e-12) as n_ahead,
    count(*) filter (is_shown and lead < 0) as n_shown_better, count(*) filter (is_shown and lead > 0) as n_shown_worse
  -- The factor takes z to Student's t.
  from (select *, n_testable >= _min_outcomes() and abs(lead) > z * sqrt(variance * (1 + (z * z + 1) / 2 / (n_testable - 1))) as is_shown from duels)
  group by slice_id, figure, model
)
select
  unnest(labels),
  figure,
  model,
  value,
  1 + n_ahead as rank,
  1 + n_shown_better as rank_low,
  n_ranked - n_shown_worse as rank_high,
  n_models,
  n_tasks,
  n,
  _task_evidence(if(value is null, 0, n_testable)) as evidence,
  is_synthetic
from entries
left join scored using (slice_id, figure, model)
qualify count(*) over (partition by slice_id, figure) > 1
order by labels.task_family, figure <> 'success_rate', labels, figure, rank, model;
comment on macro table ranks_by is 'ranks per task family and the columns in slicing, such as ranks_by([''difficulty''], ''brier'').';

create or replace view ranks as from ranks_by([]);

comment on view ranks is 'One row per task family, figure, signal source and model, where two models or more have task_ids. No rank spans families.';
comment on column ranks.signal_source is 'The signal that the figure is of; null for the success rate, which needs none.';
comment on column ranks.figure is 'success_rate, brier or auroc.';
comment on column ranks.value is 'The figure on the common tasks. Null for a model that has under half as many tasks as the one with most.';
comment on column ranks.rank is '1 is best. Equal values share a rank.';
comment on column ranks.rank_low is 'The best rank that the data allows. The intervals of one table all hold together with 95% confidence.';
comment on column ranks.rank_high is 'The worst rank that the data allows.';
comment on column ranks.n_models is 'The models whose common tasks these are.';
comment on column ranks.n_tasks is 'Tasks that all of those models have resolved.';
comment on column ranks.n is 'The model''s episodes on them. Repeats that another model lacks are left out.';
comment on column ranks.evidence is 'measured from 30 tasks on, and for auroc 30 with each outcome. Otherwise insufficient_evidence, and no model is told apart.';
