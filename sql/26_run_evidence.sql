-- The evidence at the end of each run, as an input of `fit`. It is unknown until the view turns defines it.
create or replace view _run_evidence as select episode_id, null::varchar as evidence from stored_episodes where false;
