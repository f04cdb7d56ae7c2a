-- Small building blocks shared by every layer.

-- The normal quantile of a two-sided 95% interval.
create or replace macro _z95() as 1.959963984540054::double;

-- Outcomes of fewer tasks than this give insufficient_evidence.
create or replace macro _min_outcomes() as 30;

-- A quotient that is null, not NaN or infinite, when the denominator is 0.
create or replace macro _ratio(numerator, denominator) as numerator::double / nullif(denominator, 0)::double;

-- The value held within [0, 1]; null stays null.
-- least() and greatest() skip nulls, and would turn an undefined figure into a bound.
create or replace macro _clamp01(x) as case when x < 0 then 0 when x > 1 then 1 else x end;

-- A sum of doubles that is the same for every row order and thread count.
-- Adding doubles depends on their order. Whole and fractional parts are added as integers, which does not.
create or replace macro _exact_sum(x) as
  sum(trunc(x::double)::bigint)::double + sum(((x::double - trunc(x::double)) * pow(2, 60))::bigint)::double / pow(2, 60);

-- The same in half the time, for sums below 2^33 and to 1e-14 a term. Adding and taking away a large number rounds x to
-- a grid on which doubles add up exactly; the remainder goes on a finer one.
create or replace macro _quick_sum(x) as
  sum(x + 6442450944e0 - 6442450944e0) + sum(x - (x + 6442450944e0 - 6442450944e0) + 96e0 - 96e0);

-- One end of the Wilson interval of a rate over n trials; z is negative for the lower.
create or replace macro _wilson_bound(rate, n, z) as
  _clamp01((rate * n + z * z / 2 + z * sqrt(rate * (1 - rate) * n + z * z / 4)) / (n + z * z));

-- Lower end of the 95% Wilson interval of a rate over n trials.
create or replace macro _wilson_low(rate, n) as if(rate = 0, 0, _wilson_bound(rate, n, -_z95()));

-- Upper end of the 95% Wilson interval of a rate over n trials.
create or replace macro _wilson_high(rate, n) as if(rate = 1, 1, _wilson_bound(rate, n, _z95()));

-- A probability rounded to 12 decimals, so that 1 - 0.9 and 0.1 are one value.
create or replace macro _snapped(p) as round(p::double * 1e12) / 1e12;

-- The mean of the known values, the same for every row order; null when there are none.
create or replace macro _mean_of(x) as _ratio(_exact_sum(x), count(x));

-- The value held within [-1, 1]; null stays null.
create or replace macro _within_one(x) as case when x < -1 then -1 when x > 1 then 1 else x end;

-- One end of an interval for the mean of n differences within ±reach. An imaginary difference at each extreme keeps it
-- honest when few differ.
create or replace macro _mean_difference_bound(mean, mean_square, n, reach, z) as
  mean * n / (n + 2) + z * sqrt(((mean_square * n + 2 * reach * reach) / (n + 2) - pow(mean * n / (n + 2), 2)) / (n + 2));

-- One end of an interval for a share, taken on the logit scale; null when se is 0.
create or replace macro _logit_bound(share, se, z) as
  if(se > 0, 1 / (1 + _ratio(1 - share, share) * exp(-z * _ratio(se, share * (1 - share)))), null);

-- Abramowitz and Stegun 26.2.23, good to 0.0005. t is sqrt(-2 ln(tail)).
create or replace macro _normal_quantile(tail) as [
  t - (2.515517 + 0.802853 * t + 0.010328 * t * t) / (1 + 1.432788 * t + 0.189269 * t * t + 0.001308 * t * t * t)
  for t in [sqrt(-2 * ln(tail))]
][1];

create or replace macro _growth_needed(margin, distance) as if(distance > 1e-12, pow(coalesce(margin, 0) / distance, 2), null);

-- The outcomes that would settle a verdict if the figures held. A margin shrinks with the root of n, so it clears a
-- distance after _growth_needed(margin, distance) times the data. The tasks must reach their minimum too.
create or replace macro _n_needed(n, n_tasks, growth) as
  if(growth * n < 1e15 and n_tasks > 0, greatest(n + 1, ceil(n * greatest(growth, _min_outcomes() / n_tasks) - 1e-9)), null)::bigint;
