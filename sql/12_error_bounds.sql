-- Bounds on an error rate that hold however often one looks at growing data (Robbins 1970).
--
-- With k errors in n tasks, the evidence against a rate m is a likelihood ratio, averaged over the rates q of a
-- Beta(1, b) distribution whose mean is m / 2:
--
--   evidence = b B(k + 1, n - k + b) / (m^k (1 - m)^(n - k)),   b = 2 / m - 1
--
-- If m is the true rate, the chance that this ever reaches 1 / miss is at most miss (Ville's inequality). That stays
-- true when a task counts with the share of its repeats that are wrong, however alike they are (Hoeffding 1963).

create or replace macro _is_shown_below(rate, n, m, miss) as
  rate < m and
    ln(2 / m - 1) + lgamma(rate * n + 1) + lgamma(n - rate * n + 2 / m - 1) - lgamma(n + 2 / m)
      - rate * n * ln(m) - (n - rate * n) * ln(1 - m) >= -ln(miss);

create or replace macro _is_shown_above(rate, n, m, miss) as _is_shown_below(1 - rate, n, 1 - m, miss);

-- The lowest m that the rate is shown to be below, by bisection.
create or replace macro _rate_high(rate, n, miss) as
  list_reduce(
    [pow(0.5, halving) for halving in range(1, 37)],
    lambda bound, stride: if(_is_shown_below(rate, n, bound - stride, miss), bound - stride, bound),
    1::double
  );

create or replace macro _rate_low(rate, n, miss) as 1 - _rate_high(1 - rate, n, miss);
