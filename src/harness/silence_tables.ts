/**
 * The tables of `metacog silence`. Intervals take tasks as the sample, since the runs and steps of one task go together.
 *
 * @module
 */
import { withDatabase } from "../store/mod.ts";
import type { Cell, Table } from "../text/formats.ts";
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
    ratio(sum(useful_steps), sum(steps)) as useful_step_share,
    bool_or(is_synthetic) as is_synthetic
  from readings
  group by task_family, model, silence_class, ending, stop_reason
  qualify silence_class is not null
  order by task_family, model, n_runs desc, silence_class, stop_reason`;

const BY_FAMILY = `
  with tasks as (
    select
      task_family,
      model,
      sum(steps) as n_steps,
      sum(useful_steps) as n_useful,
      sum(useful_steps * y) as n_useful_accepted,
      sum(steps) filter (y is not null) as n_resolved,
      bool_or(is_synthetic) as is_synthetic
    from readings
    group by task_family, model, coalesce(task_id, episode_id)
  ),
  families as (
    select
      task_family,
      model,
      count(*) as n_tasks,
      sum(columns('^n_')),
      sum(tasks.n_steps) / design_effect(sum(tasks.n_steps), sum(tasks.n_steps * (tasks.n_steps - 1))) as n_effective,
      bool_or(is_synthetic) as is_synthetic
    from tasks
    group by task_family, model
  )
  select
    families.task_family,
    families.model,
    n_runs,
    families.n_tasks,
    task_evidence(families.n_tasks) as evidence,
    n_no_claim,
    no_claim_rate,
    no_claim_rate_low,
    no_claim_rate_high,
    n_steps,
    n_useful as n_useful_steps,
    ratio(n_useful, n_steps) as useful_step_share,
    wilson_low(useful_step_share, n_effective) as useful_step_share_low,
    wilson_high(useful_step_share, n_effective) as useful_step_share_high,
    outcome_coverage,
    ratio(n_useful_accepted, n_resolved) as accepted_step_share,
    families.is_synthetic
  from families
  join agent_reliability_by([], 'readings') as reliability
    on families.task_family = reliability.task_family and families.model is not distinct from reliability.model
  order by families.task_family, families.model`;

/** The runs with no claim by class, and the totals of all runs by task family and model. */
export function silenceTables(readings: RunReading[]): Promise<{ class: Table; family: Table }> {
  return withDatabase(async (db) => {
    await db.run(LOAD, [JSON.stringify(readings)]);
    return { class: await db.table(BY_CLASS), family: await db.table(BY_FAMILY) };
  });
}

/** A table's rows as objects. */
export function recordsOf({ columns, rows }: Table): Record<string, Cell>[] {
  return rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index] ?? null])));
}
