-- What an action gave. An outcome speaks only for the action of the path that it was recorded on.

-- 1 or 0 where some path took this action and has a binary outcome, otherwise null.
create or replace macro _result_of(action, control, y, plain_control, plain_outcome, shadow_control, shadow_outcome) as
  coalesce(
    if(control = action, y, null),
    if(plain_control = action, _to_label(plain_outcome), null),
    if(shadow_control = action, _to_label(shadow_outcome), null)
  );

-- The rows of source, each with answer_y: what proceeding gave, on whichever path proceeded.
create or replace macro _answered(source) as table
select *, _result_of('proceed', control, y, plain_control, plain_outcome, shadow_control, shadow_outcome) as answer_y
from query_table(source);
