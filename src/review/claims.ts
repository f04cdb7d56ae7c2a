/**
 * What a review reads from the store: its claims, their labels, and what is known about them beforehand.
 *
 * @module
 */
import { InputTable } from "../monitor/input_table.ts";
import { storedInputs } from "../monitor/inputs.ts";
import type { InputColumn } from "../monitor/slice.ts";
import type { Database } from "../store/database.ts";
import { idsWhere } from "../store/where.ts";
import { CANNOT_TELL_REFS } from "../tables/outcomes.ts";
import type { Label } from "./bound.ts";

/** `work` changes when the run behind the id does, which makes it another claim. */
export interface Claim {
  episode_id: string;
  work: string;
}

export interface Answer extends Claim {
  task_family: string;
  model: string | null;
  label: Label | null;
  outcome_cycle: number | null;
  /** Whether it meets the condition of `findAnswers`. */
  is_selected: boolean;
}

export interface Facts {
  episode_id: string;
  task_family: string;
  model: string | null;
  task_id: string | null;
  is_synthetic: boolean;
  y: number | null;
  /** False for an earlier answer of the same models, from which the forecast may learn. */
  is_claim: boolean;
  other_models: number | null;
  n_other_runs: number | null;
  n_other_successes: number | null;
  /** The claims of other models on the task that were found right, and wrong. */
  n_other_right: number | null;
  n_other_wrong: number | null;
  earlier_runs: number | null;
  n_earlier_runs: number | null;
  n_earlier_successes: number | null;
  /** What the run's own tests showed, as in the view `turns`. */
  evidence: "passed" | "failed" | "stale" | "none" | null;
  /** By the names that `fit` gives them. */
  inputs: Record<string, number | null>;
}

export type Input = Omit<InputColumn, "values">;

const MOST_INPUTS = 12;
const MOST_EARLIER_ANSWERS = 1000;

const ANSWERS = `
  select episode_id, task_family, model, outcome, outcome_cycle,
    left(md5(concat_ws('/', task_id, steps, calls, output_tokens)), 8) as work,
    case when y = 1 then 'right' when y = 0 then 'wrong'
      when outcome = 'mixed' or outcome_refs = ${CANNOT_TELL_REFS} then 'cannot_tell' end as label
  from _with_answers('_episodes')
  where is_answer`;

const LISTED = `(select unnest(from_json($1, '["varchar"]')) as episode_id)`;

const isSelected = async (db: Database, where?: string): Promise<string> =>
  where === undefined ? "true" : `episode_id in (${await idsWhere(db, where)})`;

/** The runs without an outcome that a review leaves out, because they claim nothing. */
export async function countNonAnswers(db: Database, family: string, where?: string): Promise<number> {
  return await db.value(
    `select count(*) from _with_answers('_episodes')
     where task_family = $1 and outcome = 'unknown' and not is_answer and ${await isSelected(db, where)}`,
    [family],
  );
}

/** The answers that lack an outcome, or those that have one, in the order of their ids. */
export async function findAnswers(
  db: Database,
  which: "open" | "resolved",
  where?: string,
  mostPerModel?: number,
): Promise<Answer[]> {
  return await db.rows(`select *, ${await isSelected(db, where)} as is_selected from (${ANSWERS})
    where ${which === "open" ? "outcome = 'unknown'" : "label in ('right', 'wrong') and is_selected"}
    ${
    mostPerModel
      ? `qualify row_number() over (partition by task_family, model order by md5(episode_id)) <= ${mostPerModel}`
      : ""
  }
    order by episode_id`);
}

/** Each claim as the store holds it now, or undefined if it has been withdrawn. */
export async function readAnswers(db: Database, claims: Claim[]): Promise<(Answer | undefined)[]> {
  const rows = await db.rows<Answer>(`from (${ANSWERS}) semi join ${LISTED} using (episode_id)`, [idsOf(claims)]);
  const answers = new Map(rows.map((answer) => [keyOf(answer), answer]));
  return claims.map((claim) => answers.get(keyOf(claim)));
}

export const labelOf = (answer?: Answer): Label | undefined => (answer ? answer.label ?? undefined : "withdrawn");
export const keyOf = ({ episode_id, work }: Claim): string => `${work}${episode_id}`;
const idsOf = (claims: Claim[]): string => JSON.stringify(claims.map(({ episode_id }) => episode_id));

/** The facts about these claims and some earlier answers. With `hides`, no record rests on the claims' outcomes. */
export async function readFacts(
  db: Database,
  claims: Claim[],
  hides: boolean = true,
): Promise<{ facts: Facts[]; inputs: Input[] }> {
  await db.run(`create or replace temp table _batch as from ${LISTED}`, [idsOf(claims)]);
  await db.run(`
    create or replace temp table _visible as
    select episode_id, task_family, task_id, trial, model, run_id, observed_at, ending, is_synthetic, is_answer,
      if(${hides} and episode_id in (from _batch), null, y) as y
    from _with_answers('_episodes')
    where task_family in (select task_family from stored_episodes semi join _batch using (episode_id));

    create or replace temp table _records as from _task_records_of('_visible');

    create or replace temp table _reviewed as
    select *, episode_id in (from _batch) as is_claim from _with_answers('_episodes') where is_answer and (is_claim or y is not null)
    qualify is_claim or bool_or(is_claim) over (partition by task_family, model) and ${MOST_EARLIER_ANSWERS} >=
      row_number() over (partition by task_family, is_claim order by observed_at desc, md5(episode_id))`);
  const stored = (await storedInputs(db)).filter(({ input }) => !/^(ending|record|evidence):/.test(input));
  const inputs = stored.slice(0, 4 * MOST_INPUTS);
  if (inputs.length === 0) inputs.push({ input: "steps", isProbability: false, n: 0 });
  await InputTable.create(db, inputs, ["task_family", "model", "is_synthetic", "is_claim"], "from _reviewed");
  const rows = await db.rows<Facts & Record<string, number>>(`
    with other_claims as (
      select episode_id,
        count(*) filter (is_answer and y = 1) over task - count(*) filter (is_answer and y = 1) over own as n_other_right,
        count(*) filter (is_answer and y = 0) over task - count(*) filter (is_answer and y = 0) over own as n_other_wrong
      from _visible
      where task_id is not null and model is not null
      window task as (partition by task_family, is_synthetic, task_id),
        own as (partition by task_family, is_synthetic, task_id, _without_provider(model))
    )
    select * exclude (slice)
    from _inputs
    left join _records using (episode_id)
    left join other_claims using (episode_id)
    left join _last_checks using (episode_id)
    order by episode_id`);
  const column = (row: Record<string, number>, index: number): number | null => row[`x${index}`] ?? null;
  const used = [...inputs.entries()].filter(([index]) => rows.some((row) => column(row, index) !== null))
    .slice(0, MOST_INPUTS);
  for (const row of rows) row.inputs = Object.fromEntries(used.map(([at, { input }]) => [input, column(row, at)]));
  return { facts: rows, inputs: used.map(([, input]) => input) };
}
