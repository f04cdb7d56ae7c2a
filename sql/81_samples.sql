-- The draws of `sample`. Draw k gives every episode that it could have drawn the feature sample_k/draw_position:
-- its row in the table to label, or 0. An episode that came up and had an outcome already stands between two rows.

create or replace view _draw_positions as
select episode_id, try_cast(source[8:] as integer) as draw, value as position
from _late_signals
where name = 'draw_position' and kind = 'feature' and starts_with(source, 'sample_') and draw is not null;

-- The table is in random order, so whoever stops early has still labelled a random sample. A row that was skipped
-- before that point stays in the sample, without a label.
create or replace view _sampled_episodes as
with listed as (
  select
    episode_id,
    list_sort(list(draw)) as draws,
    max(draw) filter (position > 0) as last_draw,
    arg_max(position, draw) filter (position > 0) as last_position
  from _draw_positions
  group by episode_id
),
progress as (
  select last_draw, max(last_position) as reached
  from listed
  semi join (from _episodes where outcome <> 'unknown') using (episode_id)
  where last_position = floor(last_position)
  group by last_draw
)
select episode_id, draws, coalesce(last_position <= reached, false) as is_sampled
from listed
left join progress using (last_draw);
