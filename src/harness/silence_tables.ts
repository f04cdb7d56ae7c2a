/**
 * The tables of `metacog silence`, from the same macros as the store's views.
 *
 * @module
 */
import { withDatabase } from "../store/mod.ts";
import type { Table } from "../text/formats.ts";
import type { RunReading } from "./silence.ts";

// Shaped like `episodes`, so that agent_reliability_by can read it.
const LOAD = `
  create table readings as
  select
    *,
    journal || '#' || run as episode_id,
    case outcome when 'success' then 1 when 'failure' then 0 end as y,
    null::varchar as route,
    null::double as seconds
  from (select unnest(from_json($1, '[{
    "journal": "varchar", "run": "integer", "task_family": "varchar", "model": "varchar", "task_id": "varchar",
    "ending": "varchar", "stop_reason": "varchar", "silence_class": "varchar", "outcome": "varchar",
    "steps": "bigint", "useful_steps": "bigint", "actual_cost": "double", "currency": "varchar", "is_synthetic": "boolean"
  }]'), recursive := true))`;

const BY_CLASS = `
  select
    task_family,
    model,
    silence_class,
    ending,
    stop_reason,
    count(*) as n_runs,
    sum(count(*)) over (partition by task_family, model) as n_all_runs,
    count(*) filter (y = 1) as n_accepted,
    count(*) - count(y) as n_unknown,
    _ratio(sum(useful_steps), sum(steps) filter (useful_steps is not null)) as useful_step_share,
    bool_or(is_synthetic) as is_synthetic
  from readings
  group by task_family, model, silence_class, ending, stop_reason
  qualify silence_class is not null
  order by task_family, model, n_runs desc, silence_class, stop_reason`;

const BY_FAMILY = `
  select
    runs.task_family, runs.model, n_runs, n_tasks_run as n_tasks, _task_evidence(n_tasks_run) as evidence,
    n_no_claim, no_claim_rate, no_claim_rate_low, no_claim_rate_high,
    n_steps, n_useful_steps, useful_step_share, useful_step_share_low, useful_step_share_high,
    outcome_coverage, accepted_step_share, steps.is_synthetic
  from agent_reliability_by([], 'readings') as runs
  join _useful_steps([], 'readings') as steps on (runs.task_family, runs.model) is not distinct from (steps.task_family, steps.model)
  order by all`;

/** The runs with no claim by class, and the totals of all runs by task family and model. */
export function silenceTables(readings: RunReading[]): Promise<{ class: Table; family: Table }> {
  return withDatabase(async (db) => {
    await db.run(LOAD, [JSON.stringify(readings)]);
    return { class: await db.table(BY_CLASS), family: await db.table(BY_FAMILY) };
  });
}
