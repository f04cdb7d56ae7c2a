-- What the report must know before it words a ranking verdict.

-- Whether the verdict stands even if each pair with an unresolved episode is ranked against it. The unknown outcomes
-- make most pairs when they even out the two classes.
create or replace macro _ranking_cautions(whole) as table
with paired as (
  select
    *,
    least(greatest(n_episodes / 2, n_success), n_success + n_episodes - n) as evenest_successes,
    _ratio(n_success * (n - n_success), evenest_successes * (n_episodes - evenest_successes)) as known_share
  from query_table(whole)
)
select
  task_family, signal_source, model_family, model,
  n = n_episodes
    or coalesce(known_share * greatest(coalesce(auroc_low, auroc), 1 - coalesce(auroc_high, auroc)) > 0.5, false)
    as ranking_survives_unknowns,
  -- With a handful of failures, an interval around 0.5 says more about the sample than about the signal.
  coalesce(
    least(n_success, n - n_success) * _ratio(n_effective, n) >= _min_outcomes() and 0.5 between auroc_low and auroc_high,
    false
  ) as is_near_chance
from paired;
