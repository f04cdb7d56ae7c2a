-- The first layer: stored rows with their current outcome. It reads stored_episodes, stored_outcomes and
-- _stored_signals, which the store defines over its Parquet files. Each public view is a thin cover over a private
-- one, so that --where can narrow it; _with_tags adds a column for each tag.

-- A model's name in lower case, without a prefix such as meta-llama/ or openai:chat:.
create or replace macro _without_provider(model) as
  lower(model).regexp_extract(
    '^(?:.*/|(?:openai|azure|anthropic|google|vertex|bedrock|ollama|groq):(?:(?:chat|completion|responses|messages):)?)?(.+)',
    1
  );

-- The model families that are recognised anywhere in a name, as a pattern.
create or replace macro _known_families() as 'claude|gpt|gemini|gemma|llama|deepseek|qwen|mistral|grok';

-- The family that a model name implies, such as llama for Meta-Llama-3.1-8B.
-- The first known family in the name wins; other names give their first word.
-- DuckDB runs these functions once per distinct name, but CASE and regexp_replace once per row.
create or replace macro _model_family_of(model) as
  ('/' || _without_provider(model))
    .replace('/o1', '/gpt').replace('/o3', '/gpt').replace('/o4', '/gpt')
    .replace('/haiku', '/claude').replace('/sonnet', '/claude').replace('/opus', '/claude')
    .replace('mixtral', 'mistral').replace('qwq', 'qwen')
    .regexp_extract('^/(.*?(?:' || _known_families() || ')|.+)', 1)
    .regexp_extract('^.*((?:' || _known_families() || ')$|^\pL{2,}|^.+)', 1);

-- 1 for success, 0 for failure, and null for an outcome that cannot score a forecast.
create or replace macro _to_label(outcome) as case outcome when 'success' then 1 when 'failure' then 0 end;

-- Orders the outcomes of one episode: the highest cycle wins, then the latest appended.
-- An outcome without a cycle ranks below every outcome that has one.
create or replace macro _outcome_rank(outcome_cycle, batch, "position") as
  (coalesce(outcome_cycle, -1) + 1)::hugeint * (1::hugeint << 80) + batch::hugeint * (1::hugeint << 48) + "position";

-- Per episode and path, the winner among the outcomes that were stored apart from it.
create or replace macro _late_outcomes() as table
with ranked as (select *, _outcome_rank(outcome_cycle, batch, position) as precedence from stored_outcomes)
select
  episode_id,
  max(precedence) filter (outcome_path = 'actual') as precedence,
  arg_max_null(outcome, precedence) filter (outcome_path = 'actual') as outcome,
  arg_max_null(outcome_source, precedence) filter (outcome_path = 'actual') as outcome_source,
  max(outcome_cycle) filter (outcome_path = 'actual') as outcome_cycle,
  arg_max_null(outcome_refs, precedence) filter (outcome_path = 'actual') as outcome_refs,
  arg_max(outcome, precedence) filter (outcome_path = 'plain') as plain_outcome,
  arg_max(outcome, precedence) filter (outcome_path = 'shadow') as shadow_outcome
from ranked
group by episode_id;

-- Stored rows, each with the outcome that now counts for its episode.
create or replace macro _with_current_outcome(source) as table
with resolved as (
  select
    stored.* exclude (outcome, outcome_source, outcome_cycle, outcome_refs),
    late.precedence is not null
      and (stored.outcome is null or late.precedence > _outcome_rank(stored.outcome_cycle, stored.batch, 0)) as is_late,
    coalesce(if(is_late, late.outcome, stored.outcome), 'unknown') as outcome,
    if(is_late, late.outcome_source, stored.outcome_source) as outcome_source,
    if(is_late, late.outcome_cycle, stored.outcome_cycle) as outcome_cycle,
    if(is_late, late.outcome_refs, stored.outcome_refs) as outcome_refs,
    if(is_late, _to_label(late.outcome), _to_label(stored.outcome)) as y,
    coalesce(late.plain_outcome, 'unknown') as plain_outcome,
    coalesce(late.shadow_outcome, 'unknown') as shadow_outcome
  from query_table(source) as stored
  -- Ids are the largest column. Without late outcomes, this leaves them unread.
  left join _late_outcomes() as late on if(has_late_outcomes(), stored.episode_id, null) = late.episode_id
)
select * exclude (is_late) from resolved;

-- stored_episodes with the fields that follow from others filled in.
create or replace macro _completed_episodes() as table
select * replace (
  coalesce(predicted_success, _snapped(1 - predicted_error)) as predicted_success,
  -- Unlike coalesce, this keeps a column of few names compressed.
  if(model_family is null, _model_family_of(model), model_family) as model_family
)
from stored_episodes;

create or replace view _episodes as
with completed as (from _completed_episodes())
from _with_current_outcome(completed);

create or replace view episodes as from _with_tags(_episodes);

comment on view episodes is 'One row per episode, with its current outcome.';
comment on column episodes.episode_id is 'Identifies the decision.';
comment on column episodes.task_family is 'The kind of task. No metric pools families.';
comment on column episodes.decision_seam is 'The point in the agent at which the decision was taken.';
comment on column episodes.control is 'What was really done.';
comment on column episodes.plain_control is 'What the path without the monitor would have done.';
comment on column episodes.shadow_control is 'What the monitor under test would have done.';
comment on column episodes.predicted_success is 'The stated probability of success, or 1 - predicted_error.';
comment on column episodes.predicted_error is 'The stated probability of error, where the prediction came in that form.';
comment on column episodes.prediction_source is 'Where the prediction comes from.';
comment on column episodes.signals is 'Further signals that came with the episode. The signals view also has those that came later.';
comment on column episodes.n_signals is 'The length of signals.';
comment on column episodes.knowledge_boundary is 'Where the monitor placed the task relative to what the agent knows.';
comment on column episodes.run_id is 'The run that the episode belongs to.';
comment on column episodes.cycle is 'The cycle of that run.';
comment on column episodes.observed_at is 'When the decision was taken, in UTC.';
comment on column episodes.task_id is 'The task within its family; repeats share it.';
comment on column episodes.trial is 'Which repeat of the task this is.';
comment on column episodes.refs is 'What the decision was about, as kinds and ids.';
comment on column episodes.model is 'The model''s name.';
comment on column episodes.model_family is 'As given, or else derived from the model''s name.';
comment on column episodes.route is 'The route or configuration that served the decision.';
comment on column episodes.expected_cost is 'The cost expected beforehand; null is unknown.';
comment on column episodes.actual_cost is 'The cost incurred; null is unknown.';
comment on column episodes.plain_cost is 'The cost of the plain path; null is unknown.';
comment on column episodes.currency is 'The unit of the costs.';
comment on column episodes.calls is 'Model or tool calls made.';
comment on column episodes.plain_calls is 'Calls on the plain path.';
comment on column episodes.steps is 'Steps taken.';
comment on column episodes.useful_steps is 'Steps that advanced the run.';
comment on column episodes.seconds is 'Time taken.';
comment on column episodes.input_tokens is 'Tokens sent to the model.';
comment on column episodes.output_tokens is 'Tokens returned by the model.';
comment on column episodes.ending is 'How an agent run ended; done means that it claimed completion.';
comment on column episodes.stop_reason is 'Why the run ended that way.';
comment on column episodes.is_synthetic is 'Simulated or benchmark data; never evidence for adoption.';
comment on column episodes.monitor_version is 'The version of what produced the episode.';
comment on column episodes.config_hash is 'A hash of its thresholds and mappings.';
comment on column episodes.batch is 'The number of the batch that first stored the episode.';
comment on column episodes.tags is 'The user''s own labels. Each name is also a column of episodes and forecasts.';
comment on column episodes.outcome is 'success, failure, mixed or unknown.';
comment on column episodes.outcome_source is 'What established the outcome.';
comment on column episodes.outcome_cycle is 'When the outcome became known; the highest wins.';
comment on column episodes.outcome_refs is 'What the outcome can be traced to.';
comment on column episodes.y is '1 for success, 0 for failure, otherwise null.';
comment on column episodes.plain_outcome is 'The outcome of the plain path where it was run apart from the actual one.';
comment on column episodes.shadow_outcome is 'The outcome of the shadow path where it was run apart from the actual one.';

create or replace view _outcome_events as
with events as (
  select episode_id, outcome, outcome_source, outcome_cycle, outcome_refs, 'actual' as outcome_path, batch, 0 as position
  from stored_episodes
  where outcome is not null
  union all
  select episode_id, outcome, outcome_source, outcome_cycle, outcome_refs, outcome_path, batch, position
  from stored_outcomes
)
select
  *,
  row_number() over (
    partition by episode_id, outcome_path order by _outcome_rank(outcome_cycle, batch, position) desc
  ) = 1 as is_current
from events;

create or replace view outcome_events as from _outcome_events;

comment on view outcome_events is 'One row per outcome event, including those since corrected and those whose episode has not arrived.';
comment on column outcome_events.outcome_path is 'The path that was run: actual, plain or shadow.';
comment on column outcome_events.position is 'Orders the outcomes of one episode within a batch.';
comment on column outcome_events.is_current is 'Whether this is the outcome that counts for its episode and path.';
