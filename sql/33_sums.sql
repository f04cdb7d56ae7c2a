-- The sums behind the metrics. DuckDB skips those that a query does not select.

create or replace macro ece_noise(bin_variance) as 0.8 * exact_sum(sqrt(bin_variance)) + 1.2 * sqrt(exact_sum(bin_variance));
comment on macro ece_noise is 'Over bins: the absolute gap that chance alone would give, with a margin.';

create or replace macro slice_sums(slicing, source, closed) as table
with bins as (
  select
    slice_id,
    bin_of(p, closed) as bin,
    sum(s) as s_bin,
    sum(s + f) as n_bin,
    sum(u) as u_bin,
    count(*) filter (s + f > 0) as n_distinct,
    exact_sum((s + f) * p) as sum_p,
    s_bin - sum_p as gap,
    exact_sum(s * (1 - p) * (1 - p) + f * p * p) as loss,
    exact_sum(s * pow(1 - p, 4) + f * pow(p, 4)) as loss_squared,
    exact_sum((s + f) * p * (1 - p)) as variance,
    sum(case p when 0 then s when 1 then f else 0 end) as n_certain_wrong,
    sum(case p when 0 then f when 1 then s else 0 end) as n_certain_right,
    exact_sum(if(p > 0 and p < 1, -s * ln(p) - f * ln(1 - p), 0)) as surprise,
    exact_sum((s * (1 - p) - f * p) * (1 - 2 * p)) as spiegelhalter_sum,
    exact_sum((s + f) * (1 - 2 * p) * (1 - 2 * p) * p * (1 - p)) as spiegelhalter_variance,

    -- What the unresolved rows could add.
    gap - exact_sum(u * p) as gap_min,
    gap + exact_sum(u * (1 - p)) as gap_max,
    loss + exact_sum(u * pow(least(p, 1 - p), 2)) as loss_min,
    loss + exact_sum(u * pow(greatest(p, 1 - p), 2)) as loss_max,
    exact_sum((s + f + u) * p * (1 - p)) as variance_all,

    -- Twice the rows of the other class ranked above, so that half a tie stays a whole number.
    sum(f * (2 * s_before + s)) as failure_ranks,
    sum((f * (2 * s_before + s))::hugeint * (2 * s_before + s)) as failure_ranks_squared,
    sum(s * (2 * f_before + f)) as success_ranks,
    sum((s * (2 * f_before + f))::hugeint * (2 * f_before + f)) as success_ranks_squared,

    -- The error rate of the top k rows, added up over k and averaged over every order of the ties.
    exact_sum(
      f + (f_before - (s_before + f_before) * ratio(f, s + f))
        * (harmonic(s_before + f_before + s + f) - harmonic(s_before + f_before))
    ) as risk_area,
    exact_sum(
      (s + f) / 2 * (
        ratio(f_before + f, s_before + f_before + s + f)
          + coalesce(ratio(f_before, s_before + f_before), ratio(f, s + f))
      )
    ) as risk_trapezoids,
    sum((s + f) * (2 * f_before + f)) as generalized_risk_area,

    list({'x': s_before + f_before + s + f, 'y': s_before + s}) filter (s > 0) as points
  from tallies(slicing, source)
  group by slice_id, bin
)
select
  slice_id,
  sum(n_bin)::bigint as n,
  sum(s_bin)::bigint as s,
  n - s as f,
  sum(u_bin)::bigint as u,
  sum(n_distinct)::bigint as n_distinct,
  map_from_entries(list((bin, n_bin::bigint)) filter (bin is not null)) as counts_by_bin,
  exact_sum(sum_p) as sum_p,
  exact_sum(loss) as loss,
  exact_sum(loss_squared) as loss_squared,
  exact_sum(loss_min) as loss_min,
  exact_sum(loss_max) as loss_max,
  sum(n_certain_wrong)::bigint as n_certain_wrong,
  sum(n_certain_right)::bigint as n_certain_right,
  exact_sum(surprise) as surprise,
  exact_sum(spiegelhalter_sum) as spiegelhalter_sum,
  exact_sum(spiegelhalter_variance) as spiegelhalter_variance,
  exact_sum(abs(gap)) as gaps,
  exact_sum(greatest(gap_min, -gap_max, 0)) as gaps_min,
  exact_sum(greatest(abs(gap_min), abs(gap_max))) as gaps_max,
  exact_sum(if(n_bin >= 2, (gap * gap - s_bin * (n_bin - s_bin) / (n_bin - 1)) / n_bin, 0)) as gaps_debiased,
  ece_noise(greatest(bins.loss, variance)) as noise,
  ece_noise(greatest(bins.loss_max, variance_all)) as noise_all,
  sum(failure_ranks) as failure_ranks,
  sum(failure_ranks_squared) as failure_ranks_squared,
  sum(success_ranks) as success_ranks,
  sum(success_ranks_squared) as success_ranks_squared,
  exact_sum(risk_area) as risk_area,
  exact_sum(risk_trapezoids) as risk_trapezoids,
  sum(generalized_risk_area) as generalized_risk_area,
  flatten(list(points)) as points
from bins
group by slice_id;
comment on macro table slice_sums is 'Per slice, the sums from which metrics() takes its figures.';
