-- What a log shows of whether work was tested. This is a signal, never an outcome: the agent chose the tests.

-- One row per turn with calls, or per run. A call that both edits and tests has the action that came last.
create or replace macro _evidence_of(_by_turn) as table
with placed as (
  select
    episode_id,
    if(_by_turn, turn, null) as turn,
    count(*) as n_calls,
    count(*) filter (edited = 'code') as n_edits,
    count(*) filter (action = 'check' or check_result is not null) as n_checks,
    max("call" + if(action = 'edit', 0.5, 0)) filter (edited = 'code') as last_edit,
    max("call" + 0.25) filter (action = 'check' or check_result is not null) as last_check,
    max("call" + 0.25) filter (check_result is not null) as last_result_at,
    arg_max(check_result, "call") as last_result
  from _stored_calls
  group by all
)
select
  episode_id, turn, n_calls, n_edits, n_checks,
  case
    when last_check is null then 'none'
    when last_check < last_edit then 'stale'
    when last_result_at < last_edit then null
    else last_result
  end as evidence
from placed;

create or replace view turns as
select
  episode_id,
  turn,
  task_family,
  project,
  coalesce(asked.model, episodes.model) as model,
  started_at,
  ended_at,
  coalesce(n_calls, 0) as n_calls,
  coalesce(n_edits, 0) as n_edits,
  coalesce(n_checks, 0) as n_checks,
  is_interrupted,
  is_finished,
  if(worked.turn is null, 'none', evidence) as evidence,
  coalesce(worked.n_edits, 0) > 0 and is_finished is not false and is_interrupted is not true as needs_evidence
from _stored_turns as asked
join (select episode_id, task_family, model from episodes) as episodes using (episode_id)
left join _evidence_of(true) as worked using (episode_id, turn);

comment on view turns is 'One row per request to an agent, with its work up to the hand-back.';
comment on column turns.turn is 'The request''s place in its conversation, counted from 1.';
comment on column turns.project is 'The name of the folder in which the agent worked.';
comment on column turns.started_at is 'When the request was made, in UTC.';
comment on column turns.ended_at is 'When the agent handed back, or last responded, in UTC.';
comment on column turns.n_calls is 'Tool calls, with those of subagents.';
comment on column turns.n_edits is 'Calls that changed anything but documentation.';
comment on column turns.n_checks is 'Test runs.';
comment on column turns.is_interrupted is 'Whether the user stopped the agent; null if the log does not say.';
comment on column turns.is_finished is 'Whether the agent has stopped working on it; null if the log does not say.';
comment on column turns.evidence is
  'passed or failed: the last test run. stale: an edit followed it. none: no test run was recognised. Null if tests ran after the last edit and their result cannot be read.';
comment on column turns.needs_evidence is 'Whether the agent edited code and then handed back, uninterrupted.';

create or replace view turn_evidence as
with counted as (
  select
    task_family,
    project,
    model,
    count(*) as n_turns,
    count(*) filter (evidence = 'passed') as n_passed,
    count(*) filter (evidence = 'failed') as n_failed,
    count(*) filter (evidence = 'stale') as n_stale,
    count(*) filter (evidence = 'none') as n_none,
    count(*) filter (evidence is null) as n_unreadable
  from turns
  where needs_evidence
  group by task_family, project, model
)
select
  *,
  n_passed / n_turns as passed_share,
  n_failed / n_turns as failed_share,
  n_stale / n_turns as stale_share,
  n_none / n_turns as none_share
from counted
order by n_turns desc, task_family, project, model;

comment on view turn_evidence is
  'One row per task family, project and model: the evidence with which edited code was handed back. It describes these turns, and predicts no others.';
comment on column turn_evidence.n_turns is 'Turns that edited code and were handed back uninterrupted.';
comment on column turn_evidence.n_unreadable is 'Turns whose last tests have a result that the log does not show.';

-- The evidence at the end of each run, as an input of `fit`.
create or replace view _run_evidence as select episode_id, n_edits, evidence from _evidence_of(false);
comment on column turn_evidence.n_passed is 'Turns whose last test run passed, with no edit after it.';
comment on column turn_evidence.n_failed is 'Turns whose last test run failed, with no edit after it.';
comment on column turn_evidence.n_stale is 'Turns that edited code after their last test run.';
comment on column turn_evidence.n_none is 'Turns in which no test run was recognised.';
comment on column turn_evidence.passed_share is 'n_passed / n_turns.';
comment on column turn_evidence.failed_share is 'n_failed / n_turns.';
comment on column turn_evidence.stale_share is 'n_stale / n_turns.';
comment on column turn_evidence.none_share is 'n_none / n_turns.';
