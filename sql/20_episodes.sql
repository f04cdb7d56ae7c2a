-- The first layer: stored rows with their current outcome. It reads stored_episodes and stored_outcomes,
-- which the store defines over its Parquet files.

-- A known family anywhere in the name wins; the rest take the first word after any provider prefix.
-- Plain replacements, unlike CASE, are evaluated once per distinct name.
create or replace macro model_family_of(model) as
  lower(model)
    .regexp_replace('^.*/(.)|^(?:openai|azure|anthropic|google|vertex|bedrock|ollama|groq):(?:\w+:)?(\pL)', '\1\2')
    .regexp_replace('^o[1-9](\W|_|$)', 'gpt')
    .regexp_replace('^(haiku|sonnet|opus)', 'claude')
    .replace('mixtral', 'mistral')
    .replace('qwq', 'qwen')
    .regexp_replace('^.*?(claude|gpt|gemini|gemma|llama|deepseek|qwen|mistral|grok).*', '\1')
    .regexp_extract('^\pL{2,}|.+');
comment on macro model_family_of is 'The family that a model name implies, such as llama for Meta-Llama-3.1-8B.';

create or replace macro to_label(outcome) as case outcome when 'success' then 1 when 'failure' then 0 end;
comment on macro to_label is '1 for success, 0 for failure, and null for an outcome that cannot score a forecast.';

-- An outcome without a cycle ranks below every outcome that has one.
create or replace macro outcome_rank(outcome_cycle, batch, position) as
  (coalesce(outcome_cycle, -1) + 1)::hugeint * (1::hugeint << 80) + batch::hugeint * (1::hugeint << 48) + position;
comment on macro outcome_rank is 'Orders the outcomes of one episode: the highest cycle wins, then the latest appended.';

create or replace macro late_outcomes(path) as table
select
  episode_id,
  max(outcome_rank(outcome_cycle, batch, position)) as precedence,
  arg_max_null(outcome, outcome_rank(outcome_cycle, batch, position)) as outcome,
  arg_max_null(outcome_source, outcome_rank(outcome_cycle, batch, position)) as outcome_source,
  max(outcome_cycle) as outcome_cycle,
  arg_max_null(outcome_refs, outcome_rank(outcome_cycle, batch, position)) as outcome_refs
from stored_outcomes
where outcome_path = path
group by episode_id;
comment on macro table late_outcomes is 'Per episode, the winner among the outcomes of one path that were stored apart from it.';

create or replace view episodes as
with resolved as (
  select
    stored.* exclude (outcome, outcome_source, outcome_cycle, outcome_refs),
    late.precedence is not null
      and (stored.outcome is null or late.precedence > outcome_rank(stored.outcome_cycle, stored.batch, 0)) as is_late,
    coalesce(if(is_late, late.outcome, stored.outcome), 'unknown') as current_outcome,
    if(is_late, late.outcome_source, stored.outcome_source) as current_source,
    if(is_late, late.outcome_cycle, stored.outcome_cycle) as current_cycle,
    if(is_late, late.outcome_refs, stored.outcome_refs) as current_refs
  from stored_episodes as stored
  left join late_outcomes('actual') as late on stored.episode_id = late.episode_id
)
select
  resolved.* exclude (is_late, current_outcome, current_source, current_cycle, current_refs) replace (
    coalesce(predicted_success, snapped(1 - predicted_error)) as predicted_success,
    coalesce(model_family, model_family_of(model)) as model_family
  ),
  current_outcome as outcome,
  current_source as outcome_source,
  current_cycle as outcome_cycle,
  current_refs as outcome_refs,
  to_label(current_outcome) as y,
  coalesce(plain.outcome, 'unknown') as plain_outcome,
  coalesce(shadow.outcome, 'unknown') as shadow_outcome
from resolved
left join late_outcomes('plain') as plain on resolved.episode_id = plain.episode_id
left join late_outcomes('shadow') as shadow on resolved.episode_id = shadow.episode_id;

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
comment on column episodes.signals is 'Further signals at decision time; the signals view has a row for each.';
comment on column episodes.n_signals is 'The length of signals.';
comment on column episodes.knowledge_boundary is 'Where the monitor placed the task relative to what the agent knows.';
comment on column episodes.run_id is 'The run that the episode belongs to.';
comment on column episodes.cycle is 'The cycle of that run.';
comment on column episodes.observed_at is 'When the decision was taken, in UTC.';
comment on column episodes.task_id is 'The task within its family; repeats share it.';
comment on column episodes.trial is 'Which repeat of the task this is.';
comment on column episodes.refs is 'What the decision was about, as kinds and ids.';
comment on column episodes.model is 'The model''s name.';
comment on column episodes.model_family is 'As given, or else derived from the model''s name by model_family_of().';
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
comment on column episodes.batch is 'The number of the batch that stored the row.';
comment on column episodes.outcome is 'success, failure, mixed or unknown.';
comment on column episodes.outcome_source is 'What established the outcome.';
comment on column episodes.outcome_cycle is 'When the outcome became known; the highest wins.';
comment on column episodes.outcome_refs is 'What the outcome can be traced to.';
comment on column episodes.y is '1 for success, 0 for failure, otherwise null.';
comment on column episodes.plain_outcome is 'The outcome of the plain path where it was run apart from the actual one.';
comment on column episodes.shadow_outcome is 'The outcome of the shadow path where it was run apart from the actual one.';

create or replace view outcome_events as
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
    partition by episode_id, outcome_path order by outcome_rank(outcome_cycle, batch, position) desc
  ) = 1 as is_current
from events;

comment on view outcome_events is 'One row per outcome event, including those since corrected and those whose episode has not arrived.';
comment on column outcome_events.outcome_path is 'The path that was run: actual, plain or shadow.';
comment on column outcome_events.position is 'Orders the outcomes of one episode within a batch.';
comment on column outcome_events.is_current is 'Whether this is the outcome that stands for its episode and path.';

create or replace view signals as
select episode_id, task_family, model, unnest(signals, max_depth := 2)
from stored_episodes
where n_signals > 0;

comment on view signals is 'One row per entry of an episode''s signals list.';
comment on column signals.source is 'Who or what produced the value.';
comment on column signals.name is 'What the value measures.';
comment on column signals.value is 'The value as given.';
comment on column signals.kind is 'probability gets all metrics, rank only ranking metrics, feature none.';
comment on column signals.spread is 'Standard deviation of the value over its repeats.';
comment on column signals.repeats is 'How many times the value was sampled.';
