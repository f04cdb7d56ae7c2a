-- What agents did, step by step. The store keeps a run's calls and turns as lists, with the numbers of those that it
-- copied from another run, where they count.

create or replace view _current_runs as
from _run_versions
semi join (select episode_id, max(batch) as batch from _run_versions where is_current group by episode_id) using (episode_id, batch)
where is_current and facts is not null;

create or replace view _stored_calls as
select
  episode_id, turn, step, "call", tool, action, is_error, exit_code, check_result, edited, is_subagent,
  called_at::timestamp as called_at
from (
  select episode_id, unnest([one for one in tool_calls if not list_contains(coalesce(copied_steps, []), one.step)], max_depth := 2)
  from _current_runs
  semi join stored_episodes using (episode_id)
);

create or replace view _stored_turns as
select * replace (started_at::timestamp as started_at, ended_at::timestamp as ended_at)
from (
  select episode_id, unnest([one for one in turns if not list_contains(coalesce(copied_turns, []), one.turn)], max_depth := 2)
  from _current_runs
  semi join stored_episodes using (episode_id)
);

create or replace view calls as from _stored_calls;

comment on view calls is 'One row per tool call of an episode with a transcript. No command, path or output is stored.';
comment on column calls.turn is 'The request that the call served, counted from 1.';
comment on column calls.step is 'The response of the model that made the call, counted from 1.';
comment on column calls."call" is 'The call''s place in its run, counted from 1.';
comment on column calls.tool is 'The tool''s name.';
comment on column calls.action is 'read, edit, check (a test run), submit or other.';
comment on column calls.is_error is 'Whether the call failed; null if the log does not say.';
comment on column calls.exit_code is 'The exit code of a command, where the log has it.';
comment on column calls.check_result is 'passed or failed, by the test runner''s summary or else its exit code; null if unknown.';
comment on column calls.edited is 'code, or docs if the call changed documentation alone; null if it changed nothing.';
comment on column calls.is_subagent is 'Whether a subagent made the call.';
comment on column calls.called_at is 'When the call was made, in UTC.';
