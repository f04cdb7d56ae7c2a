-- An answer is a result that someone may rely on: a claim of "done", or a result that was given out where no ending
-- says otherwise. Verdicts, thresholds, fits and reviews concern answers, and nothing else.

-- Whether a control gives no answer: abstain or defer.
create or replace macro _is_withholding(action) as action in ('abstain', 'defer');

-- Where a model claims completion in other runs, a run that has only a stop_reason ended without a claim.
create or replace macro _is_answer(control, ending, stop_reason, makes_claims) as
  not _is_withholding(control) and coalesce(ending = 'done', stop_reason is null or not makes_claims);

-- The rows of source, which is shaped like episodes or forecasts, each with is_answer.
create or replace macro _with_answers(source) as table
with claiming as (select distinct hash(task_family, model) as _claimant from stored_episodes where ending = 'done')
select * exclude (_claimant), _is_answer(control, ending, stop_reason, _claimant is not null) as is_answer
from query_table(source)
left join claiming on _claimant = hash(task_family, model);
