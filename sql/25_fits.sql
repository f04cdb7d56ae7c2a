-- Forecasts from `fit` and `apply` are late signals. Their name says how they were made: out_of_fold or monitor:ID,
-- then @ and the last batch that was read, then +record if they rest on the task's record. A null value marks an
-- answer that was seen and got no forecast, or, under the name below, takes an earlier forecast back.

create or replace macro _withdrawn_name() as 'out_of_fold:withdrawn';
create or replace macro _is_out_of_fold(name, kind) as starts_with(name, 'out_of_fold') and kind = 'probability';
create or replace macro _is_from_monitor(name, kind) as starts_with(name, 'monitor:') and kind = 'probability';
create or replace macro _is_fitted(name, kind) as _is_out_of_fold(name, kind) or _is_from_monitor(name, kind);
create or replace macro _uses_record(name) as ends_with(name, '+record');

-- Neither a fit's forecasts nor a record of a random draw says anything about a run.
create or replace macro _is_input(name, kind) as not (_is_fitted(name, kind) or name = 'draw_position');

-- A monitor's name for a signal.
create or replace macro _input_name(source, name, kind) as
  if(kind = 'feature', 'feature:' || source || '/' || name, 'signal:' || source);

-- What an episode's outcome may have been read from, which is therefore no input. Each source is known by what it has
-- always stored, so that this holds for old batches too.
create or replace macro _graded_inputs(decision_seam, refs, signals) as
  case
    -- Joni: a call fails by reaching its limit of tokens.
    when decision_seam = 'router.model_call' then ['output_tokens']
    -- herness: a criterion may ask for a grounded claim, and limit the steps and the spend.
    when signals[1].source = 'herness' then ['feature:herness/is_grounded', 'steps', 'calls', 'actual_cost']
    -- promptfoo: an assertion may limit the latency or the cost.
    when refs[1].kind = 'test' and refs[2].kind = 'prompt' then ['seconds', 'actual_cost']
  end;

-- Something about a model's episodes that held from the batch `since`, and was undone or revised by the batch `until`.
-- A new episode, a first outcome and a further signal revise nothing.
create or replace macro _retractions(after_batch) as table
with input_history as not materialized (from _signal_history where _is_input(name, kind)),
undone as (
  select episode_id, batch as since, undone_by as until
  from (
    select episode_id, batch from _episode_history
    union all select episode_id, batch from _outcome_history
    union all select episode_id, batch from input_history
  )
  join _undos using (batch)
),
corrected as (
  select episode_id, earlier.batch, later.batch
  from (from stored_outcomes where batch > after_batch and outcome_path = 'actual') as later
  join (from _outcome_history where not is_undone and outcome_path = 'actual') as earlier using (episode_id)
  where earlier.batch < later.batch and _to_label(earlier.outcome) is not null and earlier.outcome <> later.outcome
),
later_inputs as materialized (
  select episode_id, _signal_key(source, name, kind) as key, batch from input_history where not is_undone and batch > after_batch
),
_signalled as materialized (
  select episode_id, batch, signals, n_signals, prediction_source, predicted_success, predicted_error
  from stored_episodes semi join later_inputs using (episode_id)
),
replaced as (
  select episode_id, earlier.batch, later.batch
  from later_inputs as later
  join (
    select episode_id, _signal_key(source, name, kind) as key, batch from input_history where not is_undone
    union all
    select episode_id, key, batch from _own_signals('_signalled') join _signalled using (episode_id)
  ) as earlier using (episode_id, key)
  where earlier.batch < later.batch
)
select distinct task_family, model, since, until
from _episode_history
join (
  from undone
  union all select episode_id, first_batch, batch from _stored_revisions
  union all from corrected
  union all from replaced
) using (episode_id)
where until > after_batch;

-- The models that metacog 0.2 could not fit rightly: it learned from runs that were no answers, and from graded inputs.
create or replace macro _misfitted_models(source) as table
select distinct task_family, model
from (select *, count(*) filter (ending = 'done') over (partition by task_family, model) as n_claims from query_table(source))
where (y is not null and not _is_answer(control, ending, stop_reason, n_claims > 0))
  or _graded_inputs(decision_seam, refs, signals) is not null;

-- The forecasts that 0.2 stored and that no longer count: those of a misfitted model, and those of a fit that learned
-- nothing, which are the success rates of five folds and rank backwards.
create or replace view _faulty_first_fits as
with forecast as materialized (
  select episode_id, source, name, value, batch as signal_batch
  from _late_signals
  where _is_fitted(name, kind) and not contains(name, '@') and value is not null
),
_forecast_episodes as materialized (
  select
    source, name, value, signal_batch, task_family, model, control, ending, stop_reason, decision_seam, refs, signals,
    _to_label(coalesce(late.outcome, stored.outcome)) as y
  from forecast
  join stored_episodes as stored using (episode_id)
  left join _late_outcomes() as late using (episode_id)
),
fits as (
  select
    task_family, model, source, name, list(distinct signal_batch) as batches,
    name = 'out_of_fold' and count(distinct value) <= 5
      and coalesce(avg(value) filter (y = 1) - avg(value) filter (y = 0), 0) < 0.01 as is_base_rate
  from _forecast_episodes
  group by task_family, model, source, name
)
select task_family, model, name, unnest(batches) as batch
from fits
where is_base_rate or hash(task_family, model) in (select hash(task_family, model) from _misfitted_models('_forecast_episodes'));

create or replace macro _fit_key(task_family, model, name, batch) as hash(task_family, model, name, batch::integer);

-- The forecasts that no view shows, until they are made again. A record spans all the models of a task family.
-- stage
create or replace view _void_fits as
with fits as materialized (
  select name, batch, least(batch, try_cast(regexp_extract(name, '@(\d+)', 1) as integer)) as read_batch
  from (select distinct name, kind, batch from _stored_signals)
  where _is_fitted(name, kind)
),
outdated as (
  select distinct task_family, model, name, batch
  from fits
  join _retractions((select min(read_batch) from fits)) on since <= read_batch and read_batch < until
),
void as (
  from outdated
  union all
  select task_family, fellows.model, name, batch
  from (from outdated where _uses_record(name))
  join (select distinct task_family, model from stored_episodes) as fellows using (task_family)
  union all
  from _faulty_first_fits
)
select distinct _fit_key(task_family, model, name, batch) as fit_key from void;
