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

-- How many answers a sampled one stands for; 0 for the others that were open to the same draws. A sample is used once
-- it has 30 labels and its margin, about 1 / sqrt(labels), is less than the share of outcomes that is missing.
-- stage
create or replace view _sample_weights as
with pooled as (
  select
    episode_id, is_sampled,
    count(*) over pool as n_answers,
    count(y) over pool as n_known,
    count(*) filter (is_sampled) over pool as n_sampled,
    count(y) filter (is_sampled) over pool as n_labels
  from _with_answers('_episodes')
  join _sampled_episodes using (episode_id)
  where is_answer
  window pool as (partition by task_family, model, draws)
)
-- Multiples of 1/1024 add up exactly, in any order.
select episode_id, if(is_sampled, round(n_answers / n_sampled * 1024) / 1024, 0) as sample_weight
from pooled
where n_labels >= _min_outcomes() and 1 - n_known / n_answers > 1 / sqrt(n_labels);

create or replace view _no_sample_weights as select null::varchar as episode_id, null::double as sample_weight where false;

-- stage: select exists(from _stored_signals where name = 'draw_position')
create or replace macro _has_samples() as true;

-- The rows of source, each with is_answer and its sample_weight, which is null where no sample is used. The caller
-- names the other columns that it wants, since a tag may have any name.
create or replace macro _with_weights(source, wanted) as table
select columns(wanted), is_answer, _weight as sample_weight
from _with_answers(source) as answers
left join query_table(if(_has_samples(), '_sample_weights', '_no_sample_weights')) as weights(_id, _weight)
  on if(_has_samples(), answers.episode_id, null) = _id;
