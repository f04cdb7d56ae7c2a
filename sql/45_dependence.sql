-- How far repeats of a task widen the interval of each figure (11_repeats.sql).

-- The design effects, from each row's pull on each figure. Only slices with repeats have a row.
create or replace macro _dependence(slice_rows, tallies, closed := 'left', bins := 10) as table
with _repeated as (from _repeat_counts(slice_rows)),
_repeated_tallies as not materialized (from query_table(tallies) semi join _repeated using (slice_id)),
_repeated_aurocs as (from _auroc(_repeated_tallies)),
scored as (
  select slice_id, task_id, score, _as_probability(score) as p, y
  from query_table(slice_rows)
  semi join _repeated using (slice_id)
  where y is not null
),
pulls as (
  select
    scored.slice_id,
    task_id,
    y as on_success_rate,
    _squared_error(p, y) as on_brier,
    _z_term(p, y) as on_z,
    y - p as on_mean_gap,
    if(gap < -1e-9, p - y, y - p) as on_ece,
    _auroc_pull(y, placement) as on_auroc
  from scored
  left join _bins(_repeated_tallies, closed, bins) as own on own.slice_id = scored.slice_id and own.bin = _bin_of(p, closed, bins)
  left join _placements(_repeated_tallies, _repeated_aurocs) as placement
    on placement.slice_id = scored.slice_id and placement.score = scored.score
),
per_task as (select slice_id, task_id, _task_sums(columns('^on_')) from pulls group by slice_id, task_id),
per_slice as (select slice_id, _slice_sums(task_id, columns('^on_')) from per_task group by slice_id)
select
  slice_id, n_repeats, n_success_repeats, n_failure_repeats, episode_pairs,
  _design_effect_of(on_success_rate) as success_effect,
  _design_effect_of(on_brier, 0.3) as brier_effect,
  _design_effect_of(on_z) as z_effect,
  -- Near calibration the signs of the bins' gaps are chance, so the unsigned gap counts too.
  greatest(_design_effect_of(on_ece), _design_effect_of(on_mean_gap)) as ece_effect,
  _design_effect_of(on_auroc, 0.3) as auroc_effect
from _repeated
left join per_slice using (slice_id);

create or replace macro _no_dependence() as table
select
  0::ubigint as slice_id, 0 as n_repeats, 0 as n_success_repeats, 0 as n_failure_repeats, 0 as episode_pairs,
  1 as success_effect, 1 as brier_effect, 1 as z_effect, 1 as ece_effect, 1 as auroc_effect
where false;
