-- The points of the reliability diagram.

create or replace view ece_bins as
select bin::integer as bin, bin / 10 as bin_low, (bin + 1) / 10 as bin_high,
  printf('[%.1f, %.1f%s', bin / 10, (bin + 1) / 10, if(bin = 9, ']', ')')) as label
from range(10) as bins(bin);

comment on view ece_bins is 'One row per bin of the calibration error. The bins are fixed.';
comment on column ece_bins.bin is 'The bin''s number, 0 to 9.';
comment on column ece_bins.bin_low is 'Its lower edge, which belongs to it.';
comment on column ece_bins.bin_high is 'Its upper edge, which belongs to the next bin; 1.0 belongs to the last.';
comment on column ece_bins.label is 'The bin as an interval.';

create or replace macro _calibration_bins(labelled, counts, slice_rows, closed := 'left', has_tasks := true) as table
with _results as (
  select hash(slice_id, _bin_of(_as_probability(score), closed)) as slice_id, task_id, y as value
  from query_table(slice_rows)
  where has_tasks
)
select
  unnest(labels),
  bin,
  bin_low,
  bin_high,
  binned.n + n_unresolved as n_episodes,
  binned.n,
  coalesce(effects.n_effective, binned.n) as n_effective,
  binned.n / n_episodes as outcome_coverage,
  n_success,
  _ratio(sum_p, binned.n) as mean_confidence,
  _ratio(n_success, binned.n) as success_rate,
  _wilson_low(success_rate, n_effective) as wilson_low,
  _wilson_high(success_rate, n_effective) as wilson_high
from _bins(counts, closed) as binned
join query_table(labelled) using (slice_id)
join ece_bins using (bin)
left join _design_effects(_results) as effects on effects.slice_id = hash(binned.slice_id, bin)
where is_probability
order by labels, bin;

create or replace macro calibration_bins_by(slicing := [], source := 'forecasts', closed := 'left') as table
with _labelled as (from _slices(slicing, source)),
_rows as not materialized (from _slice_rows(slicing, source)),
_counts as (from _count_scores(_rows))
from _calibration_bins(_labelled, _counts, _rows, closed);
comment on macro table calibration_bins_by is 'calibration_bins for any slicing; the arguments are those of metrics().';

create or replace view calibration_bins as
from _calibration_bins('_model_slices', '_model_tallies', '_model_rows', has_tasks := _has_tasks());
comment on view calibration_bins is 'One row per task family, signal source, model and bin that holds a forecast.';
