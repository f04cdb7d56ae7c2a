-- The failures to read first: those that looked safest.

create or replace view confident_failures as
with wrong as (
  select task_family, model, episode_id, task_id, trial, run_id, refs[1].id as ref, is_synthetic
  from _with_answers('episodes')
  where is_answer and y = 0
),
-- What the agent logged comes before our own forecast, and a probability before a rank.
surest as (
  select episode_id, unnest(max({
    'is_logged': fit.signal_source is null, 'p': coalesce(p, -1), 'score': score, 'signal_source': scored.signal_source
  }))
  from (select episode_id, task_family, model, signal_source, p, score from forecasts where y = 0) as scored
  left join fitted_signals as fit
    on hash(fit.task_family, fit.model, fit.signal_source) = hash(scored.task_family, scored.model, scored.signal_source)
  group by episode_id
)
select
  task_family, model, signal_source, score, episode_id, task_id, trial, run_id, ref,
  count(*) over (partition by task_family, model) as n_failures,
  is_synthetic,
  not is_logged as is_fitted
from wrong
left join surest using (episode_id)
order by
  p desc nulls last, score desc nulls last, count(task_id) over (partition by task_family, task_id) desc,
  task_family, task_id, model, episode_id;

comment on view confident_failures is 'One row per false claim or wrong answer, with the highest score first. Those without a score follow, by how often their task had one.';
comment on column confident_failures.signal_source is 'The logged signal that gave the answer its highest score, or else a fitted one. Null if there is none.';
comment on column confident_failures.ref is 'The id of the episode''s first reference, such as its transcript or trial.';
comment on column confident_failures.n_failures is 'All wrong answers of the model in the task family, as n_errors in trust.';
comment on column confident_failures.is_fitted is 'Whether the signal is metacog''s own forecast, and not something that the agent logged.';
