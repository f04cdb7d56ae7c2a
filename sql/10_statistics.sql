-- Small building blocks shared by every layer.

create or replace macro z95() as 1.959963984540054::double;
comment on macro z95 is 'The normal quantile of a two-sided 95% interval.';

create or replace macro min_outcomes() as 30;
comment on macro min_outcomes is 'Fewer independent outcomes than this give insufficient_evidence.';

create or replace macro ratio(numerator, denominator) as numerator::double / nullif(denominator, 0)::double;
comment on macro ratio is 'A quotient that is null, not NaN or infinite, when the denominator is 0.';

-- least() and greatest() skip nulls, and would turn an undefined figure into a bound.
create or replace macro clamp01(x) as case when x < 0 then 0 when x > 1 then 1 else x end;
comment on macro clamp01 is 'The value held within [0, 1]; null stays null.';

-- Adding doubles depends on their order. Whole and fractional parts are added as integers, which does not.
create or replace macro exact_sum(x) as
  sum(trunc(x::double)::bigint)::double + sum(((x::double - trunc(x::double)) * pow(2, 60))::bigint)::double / pow(2, 60);
comment on macro exact_sum is 'A sum of doubles that is the same for every row order and thread count.';

create or replace macro wilson_bound(rate, n, z) as
  clamp01((rate * n + z * z / 2 + z * sqrt(rate * (1 - rate) * n + z * z / 4)) / (n + z * z));
comment on macro wilson_bound is 'One end of the Wilson interval of a rate over n trials; z is negative for the lower.';

create or replace macro wilson_low(rate, n) as if(rate = 0, 0, wilson_bound(rate, n, -z95()));
comment on macro wilson_low is 'Lower end of the 95% Wilson interval of a rate over n trials.';

create or replace macro wilson_high(rate, n) as if(rate = 1, 1, wilson_bound(rate, n, z95()));
comment on macro wilson_high is 'Upper end of the 95% Wilson interval of a rate over n trials.';

create or replace macro snapped(p) as round(p::double * 1e12) / 1e12;
comment on macro snapped is 'A probability rounded to 12 decimals, so that 1 - 0.9 and 0.1 are one value.';

-- Integer arithmetic: floor(0.3 / 0.1) is 2.
create or replace macro bin_of(p, closed := 'left') as
  case closed
    when 'left' then if(p = 1, 9, round(p * 1e12)::bigint // 100000000000)
    when 'right' then if(p = 0, 0, (round(p * 1e12)::bigint - 1) // 100000000000)
    else error('closed must be ''left'' or ''right''')
  end::integer;
comment on macro bin_of is 'The bin, 0 to 9, of a probability. Bins are closed on the left unless closed := ''right''.';

-- Exact up to 20; beyond that the series is good to 1e-15.
create or replace macro harmonic(n) as
  case
    when n <= 20 then list_transform(range(21), lambda k: coalesce(list_sum([1 / j for j in range(1, k + 1)]), 0))[n + 1]
    else ln(n) + 0.5772156649015329 + 0.5 / n
      - (1 / 12 - (1 / 120 - (1 / 252 - 1 / 240 / n / n) / n / n) / n / n) / n / n
  end;
comment on macro harmonic is 'The sum of 1/j for j from 1 to n.';

-- Repeats of one task are taken to be fully dependent: Kish's formula with a correlation of 1.
create or replace macro design_effect(n, n_pairs) as 1 + coalesce(ratio(n_pairs, n), 0);
comment on macro design_effect is 'The factor by which a variance grows when n rows hold n_pairs ordered pairs of one task.';
