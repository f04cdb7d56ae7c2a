-- A slice is the forecasts of one task family and signal source, or the part of them that shares the further columns
-- named in `slicing`. Grouping, sorting and joining by one integer is much faster than by labels, and is safe for nulls.

-- The rows of source, each with the slice_id of its slice.
create or replace macro _sliced(slicing, source) as table
select
  hash(*columns(['task_family', 'signal_source'] || slicing::varchar[])) as slice_id,
  *
from query_table(source);

-- An analyst's own table need not have these columns.
create or replace macro _with_route_and_model(source) as table
from query_table(source) union all by name select null as route, null as model_family, null as model where false;

create or replace macro _slices(slicing, source, n_forecasts := 1) as table
with _routed as (from _with_route_and_model(source))
select
  slice_id,
  any_value(struct_pack(*columns(['task_family', 'signal_source'] || slicing::varchar[]))) as labels,
  sum(n_forecasts)::bigint as n_all,
  bool_and(kind = 'probability') as is_probability,
  coalesce(sum(n_forecasts) filter (is_synthetic), 0)::bigint as n_synthetic,
  count(distinct route) as n_routes
from _sliced(slicing, _routed)
group by slice_id;

create or replace macro _slice_rows(slicing, source) as table
select slice_id, _task_key(task_id) as task_id, score, y from _sliced(slicing, source);
