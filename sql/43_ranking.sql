-- Does a higher score mean a likelier success? A success's placement is the share of the failures that score lower, and
-- a failure's is the share of the successes that score higher. A tie counts half.
--
--   AUROC    = the mean placement of the failures, which is also that of the successes       Hanley and McNeil 1982
--   variance = var(success placements) / n_success + var(failure placements) / n_failure     DeLong et al. 1988
--
-- A tally (32_tallies.sql) counts the successes and failures at one score, and those at higher scores as n_*_above.
-- With repeats, the placements' deviations are summed within each task (Obuchowski 1997).

create or replace macro _auroc(tallies) as table
select
  slice_id,
  sum(n_success)::double as all_successes,
  sum(n_failure)::double as all_failures,
  -- Doubled, so that half a tie stays a whole number.
  _ratio(sum(n_failure * (2 * n_success_above + n_success)), 2 * all_successes * all_failures) as auroc
from query_table(tallies)
group by slice_id;

-- Per score: how far the placement of a success, and of a failure, lies from the AUROC.
create or replace macro _placements(tallies, aurocs) as table
select
  slice_id, score, n_success, n_failure, all_successes, all_failures,
  1 - (n_failure_above + n_failure / 2) / all_failures - auroc as success_deviation,
  (n_success_above + n_success / 2) / all_successes - auroc as failure_deviation
from query_table(tallies)
join (from query_table(aurocs) where auroc is not null) using (slice_id);

create or replace macro _delong_variance(placements) as table
select
  slice_id,
  _ratio(_quick_sum(n_success * success_deviation * success_deviation), any_value(all_successes * (all_successes - 1)))
    + _ratio(_quick_sum(n_failure * failure_deviation * failure_deviation), any_value(all_failures * (all_failures - 1)))
    as auroc_variance
from query_table(placements)
group by slice_id;

-- One row's pull on the AUROC, in units of 1 / (rows of the rarer class), which keep it within [-1, 1].
create or replace macro _auroc_pull(y, placement) as
  least(placement.all_successes, placement.all_failures)
    * if(y = 1, placement.success_deviation / placement.all_successes, placement.failure_deviation / placement.all_failures);

create or replace macro _ranking_verdict(n_rarer_tasks, auroc, low, high) as
  case
    when n_rarer_tasks < _min_outcomes() then 'insufficient_evidence'
    when low > 0.5 or auroc = 1 then 'better_than_chance'
    when high < 0.5 or auroc = 0 then 'inverted'
    else 'insufficient_evidence'
  end;

-- On the logit scale, as the interval is.
create or replace macro _ranking_growth_needed(auroc, se) as
  if(auroc in (0, 1), 0, _growth_needed(_z95() * se / auroc / (1 - auroc), abs(ln(auroc / (1 - auroc)))));

-- A ranking this good more often comes from a score that saw the grade than from skill.
create or replace macro _is_nearly_perfect(auroc) as coalesce(auroc > 0.99, false);
