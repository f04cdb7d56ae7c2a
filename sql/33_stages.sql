-- The views slice by model or more coarsely, so they share the stages below. To DuckDB a stage is an ordinary view.
-- metacog reads the line above it (src/store/on_demand.ts):
--
--   stage                  computed once per connection, when a query first needs it
--   kept stage             also kept in the store's cache, until the next batch
--   kept stage, by slice   after a batch, only the slices that changed are redone. The stage has a slice_id, and a
--                          slice's rows depend on nothing but that slice's rows in the two views below.
--
-- A macro marked `stage: QUERY` is replaced by that query's value, so that a branch which cannot apply is not planned.

-- A view that is read many times is best read from a copy, unless it is a table already.
-- stage: select true
create or replace macro _is_staged() as false;

-- stage: select exists(from stored_episodes where task_id is not null)
create or replace macro _has_tasks() as true;

create or replace view _model_rows as
select
  hash(task_family, signal_source, model_family, model) as slice_id,
  task_family, signal_source, model_family, model, kind, route, is_synthetic,
  _task_key(task_id) as task_id, score, y
from forecasts;

-- The same rows with is_answer and sample_weight.
create or replace view _model_weighted_rows as
select
  hash(task_family, signal_source, model_family, model) as slice_id, * replace (_task_key(task_id) as task_id)
from _with_weights('forecasts', [
  'task_family', 'signal_source', 'model_family', 'model', 'kind', 'route', 'is_synthetic', 'task_id', 'score', 'y'
]);

-- kept stage
create or replace view _model_labels as
with counted as (
  select
    slice_id,
    any_value(struct_pack(task_family, signal_source, model_family, model, kind, route, is_synthetic)) as labels,
    count(*) as n_forecasts,
    bool_and(is_answer and task_id is null and sample_weight is null) as is_plain,
    sum(hash(hash(*columns(* exclude (task_family, signal_source, model_family, model))))) as row_hashes
  from _model_weighted_rows
  group by slice_id, hash(kind, route, is_synthetic)
)
select unnest(labels), n_forecasts, is_plain, hash(row_hashes) as digest from counted;

-- A slice has changed if its digest has, whatever kind of batch changed it. It is plain if it holds only answers, each
-- to a task of its own, and no sample.
create or replace view _model_digests as
select slice_id, bit_xor(digest) as digest, bool_and(is_plain) as is_plain
from _sliced(['model_family', 'model'], '_model_labels')
group by slice_id;

create or replace view _model_slices as from _slices(['model_family', 'model'], '_model_labels', n_forecasts := n_forecasts);

-- kept stage, by slice
create or replace view _model_tallies as from _tallies('_model_rows', _is_small_store());
