-- The points of the reliability diagram and of the risk-coverage curve.

create or replace view ece_bins as
select bin::integer as bin, bin / 10 as bin_low, (bin + 1) / 10 as bin_high,
  printf('[%.1f, %.1f%s', bin / 10, (bin + 1) / 10, if(bin = 9, ']', ')')) as label
from range(10) as bins(bin);

comment on view ece_bins is 'One row per bin of the calibration error. The bins are fixed.';
comment on column ece_bins.bin is 'The bin''s number, 0 to 9.';
comment on column ece_bins.bin_low is 'Its lower edge, which belongs to it.';
comment on column ece_bins.bin_high is 'Its upper edge, which belongs to the next bin; 1.0 belongs to the last.';
comment on column ece_bins.label is 'The bin as an interval.';

create or replace macro calibration_bins_by(slicing := [], source := 'forecasts', closed := 'left') as table
with binned as (
  select slice_id, bin_of(p, closed) as bin, p, y, task_id from sliced(slicing, source) where p is not null
),
counted as (
  select slice_id, bin, count(*) as n_episodes, count(y) as n, count(*) filter (y = 1) as n_success,
    exact_sum(if(y is null, null, p)) as sum_p
  from binned
  group by slice_id, bin
),
repeated as (
  select slice_id, bin, sum(n * (n - 1)) as n_pairs
  from (select slice_id, bin, count(y) as n from binned where task_id is not null group by slice_id, bin, task_id)
  group by slice_id, bin
)
select
  unnest(labels),
  bin,
  bin_low,
  bin_high,
  n_episodes,
  n,
  n / design_effect(n, n_pairs) as n_effective,
  ratio(n, n_episodes) as outcome_coverage,
  n_success,
  ratio(sum_p, n) as mean_confidence,
  ratio(n_success, n) as success_rate,
  wilson_low(success_rate, n_effective) as wilson_low,
  wilson_high(success_rate, n_effective) as wilson_high
from counted
join slices(slicing, source) using (slice_id)
join ece_bins using (bin)
left join repeated using (slice_id, bin)
where is_probability
order by labels, bin;
comment on macro table calibration_bins_by is 'calibration_bins for any slicing; the arguments are those of metrics().';

create or replace view calibration_bins as from calibration_bins_by(['model_family', 'model']);
comment on view calibration_bins is 'One row per task family, signal source, model and bin that holds a forecast.';

create or replace macro risk_coverage_by(slicing := [], source := 'forecasts') as table
select
  unnest(labels),
  score as threshold,
  s_before + f_before + s + f as n_kept,
  f_before + f as n_errors,
  ratio(n_kept, sum(s + f) over (partition by slice_id)) as coverage,
  ratio(n_errors, n_kept) as risk
from tallies(slicing, source)
join slices(slicing, source) using (slice_id)
where s + f > 0
order by labels, threshold desc;
comment on macro table risk_coverage_by is 'risk_coverage for any slicing; the arguments are those of metrics().';

create or replace view risk_coverage as from risk_coverage_by(['model_family', 'model']);
comment on view risk_coverage is 'One row per task family, signal source, model and distinct score. It describes the resolved episodes and guarantees nothing.';
comment on column risk_coverage.threshold is 'Episodes with at least this score are kept.';
comment on column risk_coverage.n_kept is 'Scored episodes kept.';
comment on column risk_coverage.n_errors is 'Failures among them.';
comment on column risk_coverage.coverage is 'n_kept as a share of the scored episodes.';
comment on column risk_coverage.risk is 'n_errors / n_kept.';
