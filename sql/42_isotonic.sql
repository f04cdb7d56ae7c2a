-- The CORP decomposition (Dimitriadis, Gneiting and Jordan 2021). With B* the Brier score after isotonic recalibration:
--
--   unc = rate (1 - rate)      mcb = Brier - B*      dsc = unc - B*
--
-- The pools of isotonic regression are the edges of the upper hull of the points (rows so far, successes so far).

-- Positive when a point lies above the line from a to b.
create or replace macro _height_above(point, a, b) as (point.y - a.y) * (b.x - a.x) - (b.y - a.y) * (point.x - a.x);

-- The line from a to b, with the points above it.
create or replace macro _hull_edge(a, b, points) as
  {'a': a, 'b': b, 'above': list_filter(points, lambda candidate: _height_above(candidate, a, b) > 0)};

-- The highest point above an edge, the last of them in a tie, as a list of one.
create or replace macro _hull_apex(edge) as
  list_transform(
    [list_max(list_transform(edge.above, lambda point: _height_above(point, edge.a, edge.b)))],
    lambda top: list_max(list_filter(edge.above, lambda point: _height_above(point, edge.a, edge.b) = top))
  );

-- Each round leaves a quarter of the area in which a point can lie, so log2(n) rounds find every edge.
create or replace macro _hull_between(first, last, points) as
  list_reduce(
    list_resize([[_hull_edge(first, last, points)]], log2(last.x - first.x + 1)::integer + 4),
    lambda edges, _: flatten(list_transform(edges, lambda edge: if(
      len(edge.above) = 0,
      [edge],
      list_transform(
        _hull_apex(edge),
        lambda apex: [_hull_edge(edge.a, apex, edge.above), _hull_edge(apex, edge.b, edge.above)]
      )[1]
    )))
  );

-- The edges of the upper hull of points, from (0, 0) to (n, s).
create or replace macro _upper_hull(points, n, s) as _hull_between({'x': 0::bigint, 'y': 0::bigint}, {'x': n, 'y': s}, points);

-- The squared error that remains after the best monotone recalibration.
create or replace macro _isotonic_loss(points, n, s) as
  list_sum(list_transform(
    _upper_hull(points, n, s),
    lambda pool: (pool.b.y - pool.a.y) * (1 - _ratio(pool.b.y - pool.a.y, pool.b.x - pool.a.x))
  ));

-- Only a score with a success can end a pool, and only a corner of the hull of its own stretch can be one of the whole.
-- Short stretches shed their other points in far fewer rounds.
create or replace macro _hull_points(tallies) as table
with cuts as (
  select slice_id, n_success_above + n_failure_above + n_success + n_failure as x, n_success_above + n_success as y
  from query_table(tallies)
  where n_success > 0
),
stretches as (
  select slice_id, {'x': min(x), 'y': min(y)} as first, {'x': max(x), 'y': max(y)} as last, list({'x': x, 'y': y}) as points
  from cuts
  group by slice_id, x >> 10
)
select slice_id, flatten(list([first] || [edge.b for edge in _hull_between(first, last, points)])) as points
from stretches
group by slice_id;
