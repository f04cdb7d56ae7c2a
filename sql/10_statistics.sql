-- Small building blocks shared by every layer.

create or replace macro z95() as 1.959963984540054::double;
comment on macro z95 is 'The normal quantile of a two-sided 95% interval.';

create or replace macro min_outcomes() as 30;
comment on macro min_outcomes is 'Outcomes of fewer tasks than this give insufficient_evidence.';

create or replace macro ratio(numerator, denominator) as numerator::double / nullif(denominator, 0)::double;
comment on macro ratio is 'A quotient that is null, not NaN or infinite, when the denominator is 0.';

-- least() and greatest() skip nulls, and would turn an undefined figure into a bound.
create or replace macro clamp01(x) as case when x < 0 then 0 when x > 1 then 1 else x end;
comment on macro clamp01 is 'The value held within [0, 1]; null stays null.';

-- Adding doubles depends on their order. Whole and fractional parts are added as integers, which does not.
create or replace macro exact_sum(x) as
  sum(trunc(x::double)::bigint)::double + sum(((x::double - trunc(x::double)) * pow(2, 60))::bigint)::double / pow(2, 60);
comment on macro exact_sum is 'A sum of doubles that is the same for every row order and thread count.';

-- The same in half the time, for sums below 2^33 and to 1e-14 a term. Adding and taking away a large number rounds x to
-- a grid on which doubles add up exactly; the remainder goes on a finer one.
create or replace macro _quick_sum(x) as
  sum(x + 6442450944e0 - 6442450944e0) + sum(x - (x + 6442450944e0 - 6442450944e0) + 96e0 - 96e0);

create or replace macro wilson_bound(rate, n, z) as
  clamp01((rate * n + z * z / 2 + z * sqrt(rate * (1 - rate) * n + z * z / 4)) / (n + z * z));
comment on macro wilson_bound is 'One end of the Wilson interval of a rate over n trials; z is negative for the lower.';

create or replace macro wilson_low(rate, n) as if(rate = 0, 0, wilson_bound(rate, n, -z95()));
comment on macro wilson_low is 'Lower end of the 95% Wilson interval of a rate over n trials.';

create or replace macro wilson_high(rate, n) as if(rate = 1, 1, wilson_bound(rate, n, z95()));
comment on macro wilson_high is 'Upper end of the 95% Wilson interval of a rate over n trials.';

create or replace macro snapped(p) as round(p::double * 1e12) / 1e12;
comment on macro snapped is 'A probability rounded to 12 decimals, so that 1 - 0.9 and 0.1 are one value.';

create or replace macro mean_of(x) as ratio(exact_sum(x), count(x));
comment on macro mean_of is 'The mean of the known values, the same for every row order; null when there are none.';

create or replace macro within_one(x) as case when x < -1 then -1 when x > 1 then 1 else x end;
comment on macro within_one is 'The value held within [-1, 1]; null stays null.';

create or replace macro mean_difference_bound(mean, mean_square, n, reach, z) as
  mean * n / (n + 2) + z * sqrt(((mean_square * n + 2 * reach * reach) / (n + 2) - pow(mean * n / (n + 2), 2)) / (n + 2));
comment on macro mean_difference_bound is 'One end of an interval for the mean of n differences within ±reach. An imaginary difference at each extreme keeps it honest when few differ.';

create or replace macro logit_bound(share, se, z) as
  if(se > 0, 1 / (1 + ratio(1 - share, share) * exp(-z * ratio(se, share * (1 - share)))), null);
comment on macro logit_bound is 'One end of an interval for a share, taken on the logit scale; null when se is 0.';

-- Abramowitz and Stegun 26.2.23, good to 0.0005. t is sqrt(-2 ln(tail)).
create or replace macro _normal_quantile(tail) as [
  t - (2.515517 + 0.802853 * t + 0.010328 * t * t) / (1 + 1.432788 * t + 0.189269 * t * t + 0.001308 * t * t * t)
  for t in [sqrt(-2 * ln(tail))]
][1];

create or replace macro _growth_needed(margin, distance) as if(distance > 1e-12, pow(coalesce(margin, 0) / distance, 2), null);

-- The outcomes that would settle a verdict if the figures held. A margin shrinks with the root of n, so it clears a
-- distance after _growth_needed(margin, distance) times the data. The tasks must reach their minimum too.
create or replace macro _n_needed(n, n_tasks, growth) as
  if(growth * n < 1e15 and n_tasks > 0, greatest(n + 1, ceil(n * greatest(growth, min_outcomes() / n_tasks) - 1e-9)), null)::bigint;
