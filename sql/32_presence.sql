-- What the episodes hold at all. `findings` skips the views that could have no row (33_stages.sql explains the mark).

-- stage: select exists(from forecasts where y is not null)
create or replace macro _has_scores() as true;

-- stage: select exists(select 1 from episodes group by task_family, model having count(y) > 1 and (min(run_id) < max(run_id) or min(observed_at)::date < max(observed_at)::date))
create or replace macro _has_periods() as true;

-- stage: select exists(select 1 from episodes where y is not null and task_id is not null group by task_family having min(model) < max(model))
create or replace macro _has_rivals() as true;
