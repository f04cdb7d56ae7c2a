-- Which tasks are hard, and on which of them agents claim a success that they do not have.

create or replace macro tasks_by(slicing := [], source := 'episodes') as table
with counted as (
  select
    struct_pack(*columns(['task_family', 'task_id'] || slicing::varchar[])) as labels,
    count(distinct model) as n_models,
    count(*) as n_runs,
    count(y) as n,
    count(*) filter (y = 1) as n_success,
    count(*) filter (ending = 'done') as n_done_claims,
    count(*) filter (ending = 'done' and y = 0) as n_false_done,
    count(*) filter (ending = 'done' and y is null) as n_done_unresolved
  from query_table(source)
  where task_id is not null
  group by labels
)
select
  unnest(labels),
  n_models, n_runs, n, n_success, _ratio(n_success, n) as success_rate,
  n_done_claims, n_false_done, n_done_unresolved
from counted
order by labels.task_family, n_false_done desc, success_rate, labels;
comment on macro table tasks_by is 'tasks, split by further columns, such as tasks_by([''model'']).';

create or replace view tasks as from tasks_by();

comment on view tasks is 'One row per task family and task_id, over all models, with the most false claims first.';
comment on column tasks.n_models is 'The named models that ran the task.';
comment on column tasks.n is 'Runs that ended in success or failure.';
comment on column tasks.n_success is 'Runs that succeeded.';
comment on column tasks.success_rate is 'n_success / n.';
