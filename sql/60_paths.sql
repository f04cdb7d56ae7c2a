-- What an action gave. An outcome speaks only for the action of the path that it was recorded on.

create or replace macro is_withholding(action) as action in ('abstain', 'defer');
comment on macro is_withholding is 'Whether a control gives no answer: abstain or defer.';

create or replace macro result_of(action, control, y, plain_control, plain_outcome, shadow_control, shadow_outcome) as
  coalesce(
    if(control = action, y, null),
    if(plain_control = action, to_label(plain_outcome), null),
    if(shadow_control = action, to_label(shadow_outcome), null)
  );
comment on macro result_of is '1 or 0 where some path took this action and has a binary outcome, otherwise null.';

create or replace macro answered(source) as table
select *, result_of('proceed', control, y, plain_control, plain_outcome, shadow_control, shadow_outcome) as answer_y
from query_table(source);
comment on macro table answered is 'The rows of source, each with answer_y: what proceeding gave, on whichever path proceeded.';
